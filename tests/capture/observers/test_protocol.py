"""An observer is one class and one line in a list."""

from helpers import counts


def test_a_new_observer_brackets_real_launches_and_cannot_break_them(run_python):
    run, result = run_python("""
        from tpreport.capture import observers
        from tpreport.capture.observers.protocol import Observer

        class Talker(Observer):
            subject = "small talk"
            brackets = True

            def __init__(self, journal):
                self.seen = 0

            def before(self, launch):
                self.seen += 1
                if self.seen == 2:
                    raise RuntimeError("hoarse")
                print("before", *launch.tensors())

            def after(self, launch):
                print("after")

            def flush(self):
                print("flush", self.seen)

        observers.OBSERVERS.append(observers.Entry("__main__", "Talker", lambda settings: True))
        triton.knobs.runtime.launch_enter_hook = lambda metadata: print("kernel")
        with tpreport.record(logs, target="sm_90"):
            launch()
            launch()
    """)
    assert result.stdout.splitlines() == [
        "before x_ptr y_ptr out_ptr",
        "kernel",
        "after",
        "kernel",
        "flush 2",
    ]
    assert run.notes == ["Small talk could not be recorded (RuntimeError: hoarse)."]
    assert counts(run) == {"add": (1, 2)}


def test_timings_reach_their_launches_once_the_events_have_happened(run_python):
    """With made-up events. tests/gpu has the real ones."""
    run, _ = run_python("""
        from tpreport.capture import observers

        class Event:
            recorded = 0

            def __init__(self, enable_timing):
                self.turn = None

            def record(self, stream):
                Event.recorded += 1
                self.turn = Event.recorded

            def query(self):
                return Event.recorded >= 4

            def elapsed_time(self, end):
                return self.turn * end.turn / 1000

        torch.cuda.Event = Event
        torch.cuda.default_stream = lambda: None
        observers.OBSERVERS[:] = [entry._replace(is_wanted=lambda settings: True) for entry in observers.OBSERVERS]
        with tpreport.record(logs, target="sm_90"):
            for _ in range(3):
                launch()
    """)
    launches = list(run.kernels[0].launches)
    assert [launch.gpu_us for launch in launches] == [1 * 2, 3 * 4, 5 * 6]
    assert launches[0].data["x_ptr"].blob
