"""Each code's advice, by the code."""

from memtui.codes import FINDINGS

ADVICE = {name: code.advice for name, code in FINDINGS.items() if code.advice}
