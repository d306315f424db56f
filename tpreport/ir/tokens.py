"""Token rules for each language: the Pygments lexers and the browser's colouring are both made from them.

A rule is a pattern and a Pygments short class name.
Patterns keep to what Python and JavaScript share, and capture nothing.
"""

_STRING = (r'"(?:[^"\\\n]|\\.)*"', "s")
_NUMBER = (r"\b(?:0[xfdFD][0-9A-Fa-f]+|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\b", "m")
_WORD = (r"[A-Za-z_]\w*", "")

RULES: dict[str, list[tuple[str, str]]] = {
    "mlir": [
        (r"//.*|\bloc\((?:#loc\d*\)|.*\)$)", "c"),
        _STRING,
        (r"%[\w.$#-]+", "nv"),
        (r"[#@^][\w.$]+", "no"),
        (r"![\w.]+|\b(?:tensor|[ifu]\d+\w*|bf16|index)\b", "kt"),
        (r"\b(?:[a-z_]+\.[\w.]+|module)", "nf"),
        (r"\b\d+(?=x)", "m"),
        _NUMBER,
        (r"x(?=\d|[!if]|bf)", ""),
        _WORD,
    ],
    "llir": [
        (r";.*|!dbg !\d+", "c"),
        _STRING,
        (r"%[\w.$-]+", "nv"),
        (r"@[\w.$]+", "nf"),
        (r"[!#][\w.]+", "no"),
        (r"\b(?:i\d+|half|bfloat|float|double|ptr|void|label)\b", "kt"),
        (r"(?<== )(?:tail )?[a-z]+|^ *(?:define|declare|store|br|ret|(?:tail )?call|fence|switch|unreachable)\b", "k"),
        _NUMBER,
        _WORD,
    ],
    "ptx": [
        (r"//.*|^[ \t]*\.loc\b.*", "c"),
        _STRING,
        (r"@!?%?\w+", "no"),
        (r"%[\w.]+", "nv"),
        (r"\$[\w$]+", "no"),
        (r"\b[a-z]\w*(?:\.[\w:]+)+|\b(?:bra|ret|trap|exit)\b", "nf"),
        (r"\.\w+", "k"),
        _NUMBER,
        _WORD,
    ],
    "amdgcn": [
        (r";.*|^[ \t]*\.loc\b.*", "c"),
        _STRING,
        (r"\b(?:[vsa](?:\d+\b|\[\d+:\d+\])|vcc\w*|exec\w*|m0\b)", "nv"),
        (r"\b(?:[vs]|ds|buffer|global|flat|scratch|tensor)_\w+", "nf"),
        (r"\.L\w+", "no"),
        (r"\.\w+", "k"),
        _NUMBER,
        _WORD,
    ],
    "sass": [
        (r"//.*|/\*.*?\*/", "c"),
        (r"@!?\w+|\.L_\w+", "no"),
        (r"\b(?:U?[RP](?:\d+|Z|T)|SR\w+)\b", "nv"),
        (r"\b[A-Z][\w.]*", "nf"),
        _NUMBER,
        _WORD,
    ],
    "python": [
        (r"#.*", "c"),
        (r"\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|'(?:[^'\\\n]|\\.)*'", "s"),
        _STRING,
        (r"^[ \t]*@[\w.]+", "no"),
        (
            r"\b(?:and|as|assert|break|class|continue|def|elif|else|except|finally|for|from|if|import|in|is|lambda"
            r"|not|or|pass|raise|return|try|while|with|yield|None|True|False)\b",
            "k",
        ),
        (r"[A-Za-z_]\w*(?=\()", "nf"),
        _NUMBER,
        _WORD,
    ],
}
