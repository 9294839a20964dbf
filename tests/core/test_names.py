from itertools import product

import pytest

from specmmd._core.names import abbreviator, listing

LONG = "concentration of the marker in the blood "


@pytest.mark.parametrize("form", ["{1}{0}{0}", "{0}{1}{0}", "{0}{0}{1}"])
def test_long_names_keep_the_part_in_which_they_differ(form):
    names = [form.format(LONG, side) for side in ("left", "right")]
    left, right = map(abbreviator(names), names)
    assert ("left" in left, "right" in right) == (True, True)
    assert max(len(left), len(right)) <= 40
    assert listing(names[:1]) == repr(names[0])


def test_no_two_names_look_the_same():
    names = [LONG.join(["", *letters, ""]) for letters in product("ab", repeat=3)]
    names += ["a\tb", "a b", "short"]
    labels = list(map(abbreviator(names), names))
    assert len(set(labels)) == len(names)
    assert all(label.isprintable() and len(label) < 45 for label in labels)
    assert labels[-1] == "short"
