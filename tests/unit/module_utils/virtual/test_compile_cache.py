"""The guests' cache of bytecode."""

import ast

import pytest
from playbook import PROJECT

SOURCE = PROJECT / "roles/virtual_testbed/files/overlay/usr/lib/python3/dist-packages/compile_cache.py"


@pytest.fixture
def cache(tmp_path):
    """It is not imported, which would leave a .pyc file in the image's inputs."""
    names = {}
    exec(SOURCE.read_text(), names)
    names["FOLDER"] = tmp_path
    return names


def run(code):
    names = {}
    exec(code, names)
    return names["f"](), names["f"].__code__.co_filename


def test_a_text_is_compiled_once_whatever_its_file_is_called(cache):
    text = "def f(): return 'Größe'"
    assert run(cache["cached_compile"](text, "first.py", "exec", flags=0, dont_inherit=True)) == ("Größe", "first.py")
    cache["compile_anew"] = None
    assert run(cache["cached_compile"](text.encode(), "second.py", "exec", 0, True)) == ("Größe", "second.py")


def test_an_edited_module_is_compiled_anew(cache):
    for number in (1, 2):
        assert run(cache["cached_compile"](f"def f(): return {number}", "a.py", "exec", 0, True))[0] == number


def test_other_uses_of_compile_are_left_alone(cache, tmp_path):
    assert isinstance(cache["cached_compile"]("1", "a.py", "exec", ast.PyCF_ONLY_AST, True), ast.Module)
    assert eval(cache["cached_compile"]("1", "a.py", "eval", 0, True)) == 1
    exec(cache["cached_compile"]("assert False", "a.py", "exec", dont_inherit=True, optimize=1))
    with pytest.raises(SyntaxError):
        cache["cached_compile"]("(", "a.py", "exec", 0, True)
    assert list(tmp_path.iterdir()) == []
