"""An example plugin: shows what an x86 guest writes to its first serial port.

    kvmscope-cli events --plugin serial.py --event kvm_pio
"""

import tracecmd

COM1_DATA = 0x3F8


def show_character(trace_seq: tracecmd.TraceSeq, event: tracecmd.Event) -> int:
    if int(event["port"]) != COM1_DATA or not int(event["rw"]):
        return 1  # the default text
    trace_seq.puts("COM1 sends %a" % chr(int(event["val"]) & 0xFF))
    return 0


def register(pevent: tracecmd.PEvent) -> None:
    pevent.register_event_handler("kvm", "kvm_pio", show_character)
