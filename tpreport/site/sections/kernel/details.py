"""Call stacks, and all that the compiler recorded of each variant."""

from msgspec import Struct

from tpreport.analysis.call_sites import call_site
from tpreport.analysis.specialisation import label
from tpreport.model import Frame, Run, Variant
from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.sections.text import distinct, listed
from tpreport.wording import plural

MOST_LAUNCH_STACKS = 8
MOST_COMPILE_STACKS = 3
MOST_OWN_FRAMES = 100
MOST_FRAMES = 200
MOST_PARAMETERS = 500
MOST_SETTINGS = 200
LONGEST_FILE = 300
LONGEST_FUNCTION = 100
LONGEST_CODE = 200


class OwnFrame(Struct):
    where: str
    function: str
    code: str


class Stack(Struct):
    """Innermost frame first."""

    title: str
    own_frames: list[OwnFrame]
    frame_count: str
    all_frames: str


class Metadata(Struct):
    variant: str
    history: str
    text: str


class Details(Struct):
    launch_stacks: list[Stack]
    rarer_stacks: str
    compile_stacks: list[Stack]
    metadata: list[Metadata]


def build(page: KernelPage) -> Details:
    run, variants = page.site.run, page.kernel.kernel.variants
    launches = page.kernel.usage.stacks
    commonest = sorted(launches, key=lambda key: -launches[key])[:MOST_LAUNCH_STACKS]
    rarer = len(launches) - len(commonest)
    compiled_from = distinct(variant.stack for variant in variants)[:MOST_COMPILE_STACKS]
    return Details(
        launch_stacks=[_stack(run, key, plural(launches[key], "launch")) for key in commonest],
        rarer_stacks=plural(rarer, "rarer stack") if rarer else "",
        compile_stacks=[_stack(run, key, "Compiled") for key in compiled_from],
        metadata=[Metadata(variant.id, _history(variant), _metadata_text(variant)) for variant in variants],
    )


def _stack(run: Run, key: str, what: str) -> Stack:
    frames = run.stacks.get(key, ())
    innermost_first = frames[::-1]
    own = [frame for frame in innermost_first if not frame.library]
    return Stack(
        title=f"{what} from {clip(call_site(frames))}",
        own_frames=list(map(_own_frame, own[:MOST_OWN_FRAMES])),
        frame_count=plural(len(frames), "frame"),
        all_frames="".join(map(_frame_line, innermost_first[:MOST_FRAMES])),
    )


def _own_frame(frame: Frame) -> OwnFrame:
    return OwnFrame(f"{clip(frame.file)}:{frame.line}", clip(frame.name), clip(frame.code))


def _frame_line(frame: Frame) -> str:
    return f"{frame.file[:LONGEST_FILE]}:{frame.line} {frame.name[:LONGEST_FUNCTION]}: {frame.code[:LONGEST_CODE]}\n"


def _history(variant: Variant) -> str:
    parts = [plural(variant.compilations, "compilation"), plural(variant.cache_hits, "cache hit")]
    if variant.compile_id:
        parts.append(f"Inductor compile id {clip(variant.compile_id)}")
    if variant.ranks:
        noun = "rank" if len(variant.ranks) == 1 else "ranks"
        parts.append(f"{noun} {listed(sorted(variant.ranks))}")
    return ", ".join(parts)


def _metadata_text(variant: Variant) -> str:
    parameters = [f"{leaf.name}: {label(leaf)}" for leaf in variant.leaves]
    settings = [f"{key}: {value}" for key, value in sorted((variant.metadata | variant.environment).items())]
    return "\n".join(map(clip, [*parameters[:MOST_PARAMETERS], "", *settings[:MOST_SETTINGS]]))
