"""Evaluates expressions with HTCondor's own libraries, as its startd does.

Run it with the Python of an environment that holds conda-forge's htcondor package. Each input
line is a JSON object with "expr", "my" and "target"; each output line has "type" and "text".
The Python bindings hide unevaluated lists and parse only the new syntax, so this calls the C++
library directly. The layouts below are those of HTCondor 25.7 built with libstdc++ on 64 bits.
"""

import ctypes
import glob
import json
import os
import signal
import sys
from ctypes import byref, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p

STRING = "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
TYPES = {1: "error", 2: "undefined", 4: "boolean", 8: "integer", 16: "real", 32: "reltime",
         64: "abstime", 128: "string", 256: "ad", 512: "list", 1024: "list", 2048: "ad"}
ANY_TYPE = 0xFFFF
SECONDS_FOR_A_CASE = 2


class CppString(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t), ("inline", c_char * 16)]

    def __init__(self):
        super().__init__(ctypes.addressof(self) + CppString.inline.offset)

    def text(self):
        return ctypes.string_at(self.data, self.size).decode(errors="replace")


class Payload(ctypes.Union):
    _fields_ = [("integer", c_int64), ("real", c_double), ("string", ctypes.POINTER(CppString))]


class Value(ctypes.Structure):
    _fields_ = [("payload", Payload), ("type", c_int), ("spare", c_char * 64)]


class Unparser(ctypes.Structure):
    _fields_ = [("vtable", c_void_p), ("flags", c_char * 64)]


class HTCondor:
    def __init__(self):
        found = glob.glob(os.path.join(sys.prefix, "lib", "libcondor_utils_*.so"))
        if not found:
            sys.exit(f"no HTCondor under {sys.prefix}: use the Python of an environment that has it")
        os.environ["CONDOR_CONFIG"] = "ONLY_ENV"
        self.library = ctypes.CDLL(found[0])
        self.call("_Z6configv", None)
        self.call("_Z15ClassAdReconfigv", None)
        self.parser = ctypes.create_string_buffer(4096)
        self.call("_ZN7classad13ClassAdParserC1Ev", None, self.parser)
        vtable = c_char.in_dll(self.library, "_ZTVN7classad15ClassAdUnParserE")
        self.unparser = Unparser(ctypes.addressof(vtable) + 16)
        ctypes.memmove(ctypes.addressof(self.unparser) + 8, b'\0\0"', 3)
        self.ads = {}

    def call(self, symbol, result, *arguments):
        function = getattr(self.library, symbol)
        function.restype = result
        return function(*arguments)

    def ad(self, role, text):
        if (role, text) not in self.ads:
            self.ads[role, text] = c_void_p(self.call(
                "_ZN7classad13ClassAdParser12ParseClassAdEPKcb", c_void_p,
                self.parser, c_char_p(text.encode()), c_bool(True)))
        return self.ads[role, text]

    def evaluate(self, case):
        tree = c_void_p()
        if self.call("_Z20ParseClassAdRvalExprPKcRPN7classad8ExprTreeE", c_int,
                     c_char_p(case["expr"].encode()), byref(tree)):
            return "parse-error", ""
        my = self.ad("my", case["my"] or "[]")
        target = self.ad("target", case["target"]) if case["target"] else c_void_p()
        value = Value()
        finished = self.call(
            "_Z12EvalExprTreePN7classad8ExprTreeEPNS_7ClassAdES3_RNS_5ValueENS4_9ValueTypeE"
            f"RK{STRING}SE_", c_bool,
            tree, my, target, byref(value), ANY_TYPE, byref(CppString()), byref(CppString()))
        if not finished:
            return "aborted", ""
        kind = TYPES.get(value.type, "error")
        if kind == "string":
            return kind, value.payload.string.contents.text()
        if kind == "real":
            return kind, repr(value.payload.real)
        text = CppString()
        self.call(f"_ZN7classad15ClassAdUnParser7UnparseER{STRING}RKNS_5ValueE", None,
                  byref(self.unparser), byref(text), byref(value))
        return kind, text.text()


def answer(kind, text):
    print(json.dumps({"type": kind, "text": text}), flush=True)


def main():
    """Some expressions crash or hang HTCondor, so a child answers and is replaced when it dies."""
    htcondor = HTCondor()
    cases = [json.loads(line) for line in sys.stdin]
    answered = 0
    while answered < len(cases):
        progress, report = os.pipe()
        child = os.fork()
        if child == 0:
            for case in cases[answered:]:
                signal.alarm(SECONDS_FOR_A_CASE)
                answer(*htcondor.evaluate(case))
                os.write(report, b".")
            os._exit(0)
        os.close(report)
        with os.fdopen(progress, "rb") as marks:
            answered += len(marks.read())
        if os.waitpid(child, 0)[1] != 0:
            answer("crash", "")
            answered += 1


if __name__ == "__main__":
    main()
