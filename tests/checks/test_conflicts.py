"""Lines that say the opposite of each other."""

import pytest

from tests.samples import MAIN, RULE


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [
        ("Always use tabs", "Never use tabs", ["conflict"]),
        ("# Style\n\n- Use enums.", "# Code\n\n- Don't use enums", ["conflict"]),
        ("Enable strict mode", "Disable strict mode", ["conflict"]),
        ("必须使用制表符缩进", "禁止使用制表符缩进", ["conflict"]),
        ("- [ ] 涉及核心功能", "- [ ] 不涉及核心功能", []),
        ("Always use tabs", "Never use spaces", []),
        ("# Go\n\nAlways use tabs", "# Python\n\nNever use tabs", []),
        ("In a hurry:\n- Skip the tests", "Never skip the tests", []),
        ("## Don't\n\n- Use tabs", "Never use tabs", []),
    ],
)  # fmt: skip
def test_conflicts(world, first, second, codes):
    found = world.write({MAIN: first, RULE: second}).json("check")["findings"]
    assert [(row["code"], row["path"]) for row in found] == [
        (code, str(world.path(RULE))) for code in codes
    ]
