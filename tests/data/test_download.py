import hashlib
import io
import socket
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from recbook.data import download
from recbook.data.registry import REGISTRY, Entry, Source
from recbook.errors import DataUnavailable, RecbookError

CONTENT = b"1\t2\t3\n" * 100


def sha256(content):
    return hashlib.sha256(content).hexdigest()


FILES = {"rows.txt": sha256(CONTENT)}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ARCHIVE = zipped({"toy/rows.txt": CONTENT, "__MACOSX/junk": b""})


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RECBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RECBOOK_DATA", raising=False)
    return tmp_path / "cache" / "toy"


@pytest.fixture
def server(tmp_path):
    """A loopback server of a good archive, half of it, and the bare file."""
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "good.zip").write_bytes(ARCHIVE)
    (folder / "half.zip").write_bytes(ARCHIVE[: len(ARCHIVE) // 2])
    (folder / "rows.txt").write_bytes(CONTENT)

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            if self.server.stalls:  # send the start, then fall silent until the client leaves
                self.server.stalls -= 1
                target.write(source.read(10))
                self.rfile.read()
            else:
                super().copyfile(source, target)

        def log_request(self, *_):
            self.server.requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        httpd.requests, httpd.url = [], f"http://127.0.0.1:{httpd.server_port}/"
        httpd.stalls = 0
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture
def register(monkeypatch, cache):
    def add(*sources):
        monkeypatch.setitem(REGISTRY, "toy", Entry("Toy", "Be kind", "Us", FILES, list(sources)))

    return add


def archive_at(address):
    return Source(address, FILES, sha256(ARCHIVE), "toy/")


def put(folder, content):
    folder.mkdir(parents=True)
    (folder / "rows.txt").write_bytes(content)


def test_a_broken_cache_and_broken_sources_give_way_to_a_good_source(server, register, cache):
    put(cache, CONTENT[:300])
    register(*(archive_at(server.url + name) for name in ("absent.zip", "half.zip", "good.zip")))
    assert download.fetch("toy")["rows.txt"].read_bytes() == CONTENT
    assert server.requests == ["/absent.zip", "/half.zip", "/good.zip"]
    assert [path.name for path in cache.iterdir()] == ["rows.txt"]


def test_failure_names_each_cause_and_leaves_nothing(server, register, cache):
    second_file_absent = Source(server.url, FILES | {"more.txt": "0" * 64})
    register(archive_at(server.url + "half.zip"), second_file_absent)
    with pytest.raises(DataUnavailable, match=r"does not match its hash.*404.*RECBOOK_DATA"):
        download.fetch("toy")
    assert not list(cache.iterdir())


def test_a_member_with_the_wrong_hash_is_refused(server, register):
    register(Source(server.url + "good.zip", {"rows.txt": "0" * 64}, sha256(ARCHIVE), "toy/"))
    with pytest.raises(DataUnavailable, match="does not match its hash"):
        download.fetch("toy")


def test_terms_are_shown_at_the_first_download_only(server, register, capsys):
    register(Source(server.url, FILES))
    download.fetch("toy")
    assert "Terms: Be kind\n  Cite: Us" in capsys.readouterr().err
    download.fetch("toy")
    assert capsys.readouterr().err == ""
    assert server.requests == ["/rows.txt"]


def test_the_mirror_comes_first_but_is_checked_too(server, register, cache, tmp_path, monkeypatch):
    register(Source(server.url, FILES))
    monkeypatch.setenv("RECBOOK_DATA", str(tmp_path / "mirror"))
    put(tmp_path / "mirror" / "toy", CONTENT)
    put(cache, CONTENT)
    mirrored = download.fetch("toy")["rows.txt"]
    assert mirrored.parent.parent.name == "mirror"
    mirrored.write_bytes(b"altered")
    assert download.fetch("toy")["rows.txt"].parent == cache
    assert mirrored.read_bytes() == b"altered"
    assert not server.requests


def test_a_host_that_never_answers_is_given_up(server, register, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", (0.2, 0.3))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        register(archive_at(f"http://127.0.0.1:{port}/a.zip"), archive_at(server.url + "good.zip"))
        assert download.fetch("toy")["rows.txt"].read_bytes() == CONTENT


def test_a_stall_is_tried_again_and_then_named(server, register, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", (0.5, 1))
    register(Source(server.url, FILES))
    server.stalls = 3
    with pytest.raises(DataUnavailable, match="timed out"):
        download.fetch("toy")
    assert download.fetch("toy")["rows.txt"].read_bytes() == CONTENT
    assert len(server.requests) == 4


def test_files_may_be_spread_over_two_archives(server, register, tmp_path):
    more = zipped({"toy/more.txt": b"more"})
    (tmp_path / "served/more.zip").write_bytes(more)
    files, beside = FILES | {"more.txt": sha256(b"more")}, {"more.zip": sha256(more)}
    register(Source(server.url + "good.zip", files, sha256(ARCHIVE), "toy/", beside))
    assert [path.read_bytes() for path in download.fetch("toy").values()] == [CONTENT, b"more"]


def test_a_wheel_from_pip_is_a_source(server, register, tmp_path, monkeypatch):
    info = "toy_data-1.0.dist-info/"
    wheel = zipped(
        {
            "toy/rows.txt": CONTENT,
            info + "METADATA": "Metadata-Version: 2.1\nName: toy-data\nVersion: 1.0\n",
            info + "WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
        }
    )
    (tmp_path / "served" / "toy_data-1.0-py3-none-any.whl").write_bytes(wheel)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", server.url)
    register(Source("pip:toy-data==1.0", FILES, sha256(wheel), "toy/"))
    assert download.fetch("toy")["rows.txt"].read_bytes() == CONTENT


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(RecbookError, match="Choose from: ml-100k"):
        download.fetch("ml100k")
