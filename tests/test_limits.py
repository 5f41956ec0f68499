"""Input past a stated limit is refused before it is read, in a process with little memory."""

import struct
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from corpus_fixtures import tone, write_audio, write_manifest
from voxaudit.tables.users import MAX_TABLE_BYTES

CAPPED = """
import resource, sys
from voxaudit.corpora.inspection import read_corpus
import voxaudit.corpora.daic_woz, voxaudit.corpora.manifest, openpyxl

in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300_000_000,) * 2)
for path in sys.argv[1:]:
    form = "daic-woz" if path.endswith("daic") else "manifest"
    corpus, _ = read_corpus({"corpus": {"format": form, "path": path, "label": "ill"}})
    print(len(corpus.recordings), *(p.cause for p in corpus.problems if p.severity == "error"))
"""


def sparse_wav(path, hours, rate, channels):
    size = int(hours * 3600 * rate) * channels
    form = struct.pack("<IHHIIHH", 16, 1, channels, rate, rate * channels, channels, 8)
    with path.open("wb") as stream:
        stream.write(b"RIFF" + struct.pack("<I", size + 36) + b"WAVEfmt " + form)
        stream.write(b"data" + struct.pack("<I", size))
        stream.truncate(size + 44)
    (table := path.with_suffix(".csv")).write_text(f"path,ill\n{path.name},1\n")
    return table


def overstated_zip(path, members, size):
    """Its last member declares `size` bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.filelist[-1].file_size = size
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_past_each_limit_the_refusal_names_it(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(MAX_TABLE_BYTES + 1)
    (daic := tmp_path / "daic").mkdir()
    for split, session in (("train", 300), ("dev", 301)):
        rows = f"Participant_ID,PHQ8_Binary,PHQ8_Score,Gender\n{session},0,1,0\n"
        (daic / f"{split}_split_Depression_AVEC2017.csv").write_text(rows)
    members = {
        "../300_TRANSCRIPT.csv": "start_time\tstop_time\tspeaker\tvalue\n0\t1\tParticipant\thi\n",
        "../300_AUDIO.wav": write_audio(tmp_path / "a.wav", tone()).read_bytes(),
    }
    overstated_zip(daic / "300_P.zip", members, 4_100_000_000)

    write_manifest(tmp_path, 1)
    book = openpyxl.Workbook()
    for row in (["path", "ill"], ["audio/r000.wav", 1]):
        book.active.append(row)
    book.active["XFD200000"].number_format = "0.0"  # formatting far from the table is no data
    book.save(tmp_path / "formatted.xlsx")

    expected = {
        sparse_wav(tmp_path / "long.wav", 4.1, 8_000, 1): "the limit is 4 hours",
        sparse_wav(tmp_path / "wide.wav", 1, 48_000, 9): "the limit is 1,382,400,000 samples",
        tmp_path / "huge.csv": "200,000,000 bytes at most",
        overstated_zip(tmp_path / "bomb.xlsx", {"a": "b"}, 10**9): "may unpack to 200,000,000",
        daic: "may unpack to 4,000,000,000",
        tmp_path / "formatted.xlsx": "1",
    }
    files = set(tmp_path.rglob("*"))
    output = subprocess.check_output([sys.executable, "-c", CAPPED, *expected], text=True)
    lines = output.splitlines()
    assert [part in line for part, line in zip(expected.values(), lines, strict=True)] == [True] * 6
    assert lines[-1] == "1"
    assert set(tmp_path.rglob("*")) == files  # no zip is ever unpacked
