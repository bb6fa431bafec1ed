"""The commands and job files that a report lists."""

from reading import report

from plugins.plugin_utils.analysis import listings


def test_a_link_among_the_job_files_is_not_followed(suite, run_of, tmp_path):
    folder = run_of(suite)
    (tmp_path / "key").write_text("a secret")
    (folder.point_folder("left--right", folder.plan["points"][0]["id"]).path / "client.job").symlink_to(
        tmp_path / "key"
    )
    assert "a secret" not in report(folder).text


def test_job_files_that_do_not_line_up_are_given_one_by_one():
    assert listings.merged([("1", "a=1\nb"), ("2", "a=2\nb")], "\n") == "a={1 | 2}\nb"
    assert listings.merged([("1", "a=1"), ("2", "a=2\nb")], "\n") == "# 1\na=1\n# 2\na=2\nb"
    assert listings.merged([("1", "a=1"), ("1", "a=2")], "\n") == "# 1\na=1\n# 1\na=2"
