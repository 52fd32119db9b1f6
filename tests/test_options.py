import pytest

import nbprof


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "off"}, "Did you mean kernels. Choose from: mode, kernels, shapes"),
        ({"mode": "eager"}, "all, imperative, symbolic, api"),
        ({"mode": ""}, "all, imperative"),
        ({"mode": 3}, "a name or a list"),
        ({"kernels": False}, "auto, all, off"),
        ({"shapes": "yes"}, "True or False"),
        ({"steps": 5}, r"\(begin, end\)"),
        ({"steps": (7, 3)}, "begin < end"),
        ({"steps": (0.5, 3)}, "begin < end"),
        ({"include": "no_such_package"}, "no such package is installed"),
        ({"include": ["flax.no_such_module"]}, "no such package is installed"),
        ({"save": 3}, "file name"),
        ({"save": "run.txt"}, r"\.nbprof"),
        ({"save": "no/such/folder/run.nbprof"}, "no folder"),
    ],
)
@pytest.mark.parametrize("begin", [nbprof.profile, nbprof.start])
def test_a_wrong_option_names_the_right_ones(begin, options, message):
    with pytest.raises(nbprof.Error, match=message):
        begin(**options)
