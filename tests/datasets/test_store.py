"""Downloads and the cache. Every address here is a server that the test runs on loopback."""

import hashlib
import http.server
import os
import shutil
import ssl
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pandas as pd
import pytest

from fairnb.datasets import fetch_dataset, load_dataset, store
from fairnb.datasets.sources import SOURCES
from fairnb.messages import InputError

FILMS = {
    "ml/ratings.dat": "1::1::5::978300760\n2000::1::3::978300761\n2001::1::4::978300762\n",
    "ml/movies.dat": "1::Heat (1995)::Crime\n",
}
WHEEL = {
    "copy-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: copy\nVersion: 1.0\n",
    "copy-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\n",
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def maker(tmp_path, empty_cache, monkeypatch):
    """Stands in for every maker, with a three-row ml-1m, and for pip's index."""
    served, requests = tmp_path / "served", []
    served.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    server = http.server.HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    download = {f"{address}/ml.zip": f"sha256:{zipped(served / 'ml.zip', FILMS)}"}
    for name, source in SOURCES.items():
        local = replace(source, downloads=download if source.downloads else {}, wheel=())
        monkeypatch.setitem(SOURCES, name, local)
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", address)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def stop():
        server.shutdown()
        server.server_close()

    def shrink(name="ml-1m", **changes):
        monkeypatch.setitem(SOURCES, name, replace(SOURCES[name], checksum="", **changes))

    yield SimpleNamespace(served=served, requests=requests, stop=stop, shrink=shrink)
    stop()


def test_the_first_use_shows_terms_and_progress_and_later_ones_work_offline(maker, capsys):
    maker.shrink(rows=3)
    first = load_dataset("ml-1m")
    shown = capsys.readouterr().err
    assert all(words in shown for words in ("Harper and Konstan", "not for commercial", "100%"))
    maker.stop()
    again = load_dataset("ml-1m")
    assert capsys.readouterr().err == ""
    for name, value in vars(first).items():
        if isinstance(value, pd.DataFrame):
            pd.testing.assert_frame_equal(getattr(again, name), value)
        else:
            assert getattr(again, name) == value
    assert again.items["genres"][0] == ("Crime",)


def test_no_network_says_so_and_how_to_install_a_copy(maker):
    maker.shrink(rows=3)
    maker.stop()
    with pytest.raises(InputError, match="no connection.*fairnb data get ml-1m --from PATH"):
        load_dataset("ml-1m")
    assert len(fetch_dataset("ml-1m", maker.served / "ml.zip").interactions) == 3


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_lapsed_certificate_is_named_as_such(maker, tmp_path, monkeypatch):
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text(
        "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nserial=serial\nnew_certs_dir=.\n"
        "default_md=sha256\npolicy=any\nx509_extensions=names\n"
        "[any]\ncommonName=supplied\n[names]\nsubjectAltName=IP:127.0.0.1\n"
    )
    (tmp_path / "serial").write_text("01")
    for command in (
        "req -new -newkey rsa:2048 -nodes -keyout key.pem -out request.pem -subj /CN=127.0.0.1",
        "ca -batch -config ca.cnf -selfsign -keyfile key.pem -in request.pem -out site.pem "
        "-startdate 200101000000Z -enddate 200102000000Z",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem", tmp_path / "key.pem")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        maker.shrink(downloads={f"https://127.0.0.1:{server.server_port}/ml.zip": None})
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "site.pem"))
        with pytest.raises(InputError, match="certificate has expired. That is the site's.*--from"):
            load_dataset("ml-1m")


def test_tables_read_by_other_code_are_not_reused(tmp_path, monkeypatch):
    copies = [shutil.copytree(room, tmp_path / room.name) for room in store._READERS]
    monkeypatch.setattr(store, "_READERS", copies)
    before = store._version.__wrapped__()
    (tmp_path / "tables/cells.py").write_text("# changed")
    assert store._version.__wrapped__() != before


def test_other_code_leaves_the_makers_files_and_an_older_versions_tables(maker, empty_cache):
    maker.shrink(rows=3)
    load_dataset("ml-1m")
    folder = empty_cache / "datasets/ml-1m"
    saved = next(folder.glob(".tables/*"))
    saved.rename(folder / ".ml-1m.older")
    load_dataset("ml-1m")
    assert saved.is_dir()
    assert {".ml-1m.older", "movies.dat", "ratings.dat"} <= {file.name for file in folder.iterdir()}


def test_a_download_with_the_wrong_checksum_leaves_nothing(maker, empty_cache):
    zipped(maker.served / "ml.zip", FILMS | {"ml/movies.dat": "1::Other (1995)::Crime\n"})
    with pytest.raises(InputError, match="wrong checksum"):
        load_dataset("ml-1m")
    assert not [path for path in (empty_cache / "datasets").iterdir() if path.is_dir()]


@pytest.mark.parametrize("intact", [True, False])
def test_pip_is_asked_first_and_the_maker_only_if_that_copy_fails(maker, intact):
    (maker.served / "copy").mkdir()
    sha256 = zipped(maker.served / "copy/copy-1.0-py3-none-any.whl", FILMS | WHEEL)
    maker.shrink(rows=3, wheel=("copy==1.0", sha256 if intact else "0" * 64))
    assert len(load_dataset("ml-1m").interactions) == 3
    assert "/copy/copy-1.0-py3-none-any.whl" in maker.requests
    assert ("/ml.zip" in maker.requests) == (not intact)


def test_processes_that_start_together_download_once(maker):
    maker.shrink(rows=3)
    script = f"""
from fairnb.datasets import load_dataset
from fairnb.datasets.sources import SOURCES, Source
SOURCES["ml-1m"] = {SOURCES["ml-1m"]!r}
print("ready", flush=True)
input()
print(len(load_dataset("ml-1m").interactions))
"""
    start = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    processes = [start([sys.executable, "-c", script]) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [process.communicate(timeout=60)[0] for process in processes] == ["3\n", "3\n"]
    assert maker.requests == ["/ml.zip"]


def test_damaged_tables_are_read_again_and_damaged_files_are_reported(maker, empty_cache):
    maker.shrink(rows=3)
    data = load_dataset("ml-1m")
    saved = next(empty_cache.rglob("interactions.parquet"))
    data.interactions.assign(rating=1.0).to_parquet(saved)
    assert load_dataset("ml-1m").interactions["rating"].tolist() == [5, 3, 4]
    saved.write_bytes(b"")
    (empty_cache / "datasets/ml-1m/ratings.dat").write_text("1::1::5::978300760\n")
    with pytest.raises(InputError, match="damaged. Delete"):
        load_dataset("ml-1m")


def test_a_cut_downloads_the_whole_once_and_takes_its_part(maker):
    maker.shrink(rows=3)
    maker.shrink("ml-1m-2000", rows=2)
    assert load_dataset("ml-1m-2000").users["user"].tolist() == ["1", "2000"]
    assert len(load_dataset("ml-1m").users) == 3
    assert maker.requests == ["/ml.zip"]


@pytest.mark.parametrize(
    ("cut", "ratings", "more"),
    [
        ("ml-1m-2000", "ratings.dat", "2001::1::5::978300760\n"),
        ("goodbooks-10k-head", "ratings.csv", "1,9999,5\n"),
    ],
)
def test_a_longer_file_gives_the_same_cut(maker, test_data, tmp_path, cut, ratings, more):
    folder = test_data / "interactions" / SOURCES[cut].parent
    longer = shutil.copytree(folder, tmp_path / "longer", copy_function=shutil.copyfile)
    with (longer / ratings).open("a") as file:
        file.write(more)
    assert fetch_dataset(cut, longer).checksum[:16] == SOURCES[cut].checksum


def test_a_cut_copy_does_not_pass_as_the_whole(maker, test_data):
    copy = test_data / "interactions/goodbooks-10k"
    with pytest.raises(InputError, match="not goodbooks-10k.*49,885.*cut goodbooks-10k-head"):
        fetch_dataset("goodbooks-10k", copy)
    fetch_dataset("goodbooks-10k-head", copy)
    maker.stop()
    with pytest.raises(InputError, match="Cannot download goodbooks-10k"):
        load_dataset("goodbooks-10k")


def test_a_refused_copy_leaves_the_installed_one(maker, tmp_path):
    maker.shrink(rows=3)
    before = load_dataset("ml-1m")
    (tmp_path / "other.csv").write_text("user,film\n1,A\n1,B\n1,C\n")
    with pytest.raises(InputError, match="other.csv is not ml-1m"):
        fetch_dataset("ml-1m", tmp_path / "other.csv")
    assert load_dataset("ml-1m").checksum == before.checksum


def test_a_copy_with_the_right_size_but_other_content_is_marked(maker, monkeypatch):
    monkeypatch.setitem(SOURCES, "ml-1m", replace(SOURCES["ml-1m"], rows=3, checksum="other"))
    assert "differs from the usual one" in load_dataset("ml-1m").notes[0]


def test_a_data_set_behind_a_login_gives_instructions(maker):
    with pytest.raises(InputError, match="Sign in at .*tamber.*get steam-200k --from PATH"):
        load_dataset("steam-200k")
    assert maker.requests == []
