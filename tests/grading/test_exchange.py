"""Collecting from nbgrader's exchange."""

import os
from pathlib import Path

import pytest

from autograder.collecting import download
from term import BLANK, NAME, RIGHT, TINY

pytestmark = pytest.mark.needs("posix")  # as the exchange does


@pytest.fixture
def submit(term, tmp_path):
    inbound = tmp_path / "exchange/template/inbound"
    inbound.mkdir(parents=True)

    def configure(line):
        with (term.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
            config.write(f"{line}\n")

    def go(student, work=RIGHT, stamp="2027-03-01 10:00:00.000000 UTC", lesson=TINY):
        folder = inbound / f"{student}+{lesson}+{stamp}+x-Y_z"
        folder.mkdir()
        (folder / NAME).write_bytes(work)
        return folder

    configure(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    go.configure = configure
    return go


def test_the_file_limit_is_for_one_attempt(term, submit, monkeypatch):
    monkeypatch.setattr(download, "MOST_FILES", 2)
    for student in "abc":
        submit(student)
        submit(student, lesson="02_other")
    hoard = submit("d")
    for name in "xyz":
        (hoard / name).touch()
    said = term("collect", TINY, expect=1)
    assert "3 new" in said and f"{hoard.name} was refused" in said


@pytest.mark.parametrize(
    ("zone", "stamp", "in_utc"),
    [
        ("America/Chicago", "2027-03-01 10:00:00.0 CST", "2027-03-01 16:00"),
        ("Asia/Shanghai", "2027-03-01 10:00:00.0 CST", "2027-03-01 02:00"),
        ("Europe/Paris", "2027-10-31 02:30:00.0 CEST", "2027-10-31 00:30"),
        ("Europe/Paris", "2027-10-31 02:30:00.0 CET", "2027-10-31 01:30"),
        ("Europe/Paris", "2027-03-01 10:00:00.0 UTC", "2027-03-01 10:00"),
        ("Europe/Istanbul", "2027-03-01 10:00:00.0 +03", "2027-03-01 07:00"),
        ("UTC", "2027-03-01 10:00:00.0 PDT", None),
    ],
)
def test_the_exchanges_time_zone(term, submit, zone, stamp, in_utc):
    submit.configure(f"c.Exchange.timezone = {zone!r}")
    submit("a", stamp=stamp)
    said = term("collect", TINY)
    written = term.root / "submitted/a" / TINY / "timestamp.txt"
    if in_utc:
        assert written.read_text().startswith(in_utc)
    else:
        assert "time zone" in said and not written.exists()


def test_a_folder_of_another_user_displaces_nothing(term, submit, monkeypatch):
    import pwd

    ann, eve = [user for user in pwd.getpwall() if user.pw_uid not in (0, os.geteuid())][:2]
    owners = {
        submit(ann.pw_name): ann,
        submit(ann.pw_name, BLANK, "2027-03-02 10:00:00.000000 UTC"): eve,
        submit("absent"): eve,
    }
    if os.geteuid() == 0:
        for folder, user in owners.items():
            os.chown(folder, user.pw_uid, user.pw_gid)
    else:  # only root can give a folder away
        monkeypatch.setattr(Path, "owner", lambda folder: owners[folder].pw_name)
        monkeypatch.setattr(os, "geteuid", lambda: -1)
    said = term("collect", TINY, expect=1)
    assert f"names {ann.pw_name}, but is owned by {eve.pw_name}" in said
    term("grade")
    assert term.grades() == {ann.pw_name: ("graded", 4), "absent": ("needs_review", 4)}
    submit.configure("c.ExchangeCollect.check_owner = False")
    term("collect", TINY, expect=0)
