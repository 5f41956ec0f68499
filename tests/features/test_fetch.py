"""Fetching, with the real client, from a hub on this machine."""

import errno
import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants, file_download
from safetensors.torch import load_file

from corpus_fixtures import small_audit, write_manifest
from encoder_fixtures import small_encoder
from voxaudit.errors import InputError
from voxaudit.features import fetch
from voxaudit.features.fetch import fetch_model
from voxaudit.features.loading import load_pretrained
from workflows import run_snakemake

MODEL, COMMIT = "lab/model", "c0" * 20


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.server.folder / self.path.partition("/resolve/")[2].partition("/")[2]
        found = path.is_file() and not (self.server.gated and "config" not in path.name)
        content = path.read_bytes() if found else b""
        self.send_response(200 if found else 403 if path.is_file() else 404)
        if not found:
            self.send_header("X-Error-Code", "GatedRepo" if path.is_file() else "EntryNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET" and found:
            self.server.sent.append(path.name)
            self.wfile.write(content)

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.sent, server.gated = tmp_path / "repository", [], False
    small_encoder(server.folder, "hubert", 1)
    address, cache = f"http://127.0.0.1:{server.server_port}", tmp_path / "cache"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    for name, value in {"ENDPOINT": address, "HF_HUB_CACHE": str(cache)}.items():
        monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv(name if name.startswith("HF") else f"HF_{name}", value)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


def loads(folder):
    return len(load_pretrained(folder)(np.linspace(-1, 1, 800, dtype=np.float32))) == 2


def test_a_cache_with_only_the_config_is_refused_offline_and_heals_online(hub, monkeypatch):
    file_download.hf_hub_download(MODEL, "config.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="not whole in the cache, and cannot be downloaded"):
        fetch_model(MODEL)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    fetched = fetch_model(MODEL)
    assert loads(fetched["folder"])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert fetch_model(MODEL) == fetched


@pytest.mark.parametrize("lost", ["", "blobs"])
def test_a_purged_cache_is_filled_again(hub, lost):
    fetched = fetch_model(MODEL)
    shutil.rmtree(Path(fetched["folder"]).parents[1] / lost)
    assert loads(fetch.model_folder(fetched))


def test_a_model_that_an_earlier_version_fetched_is_found_again(hub):
    stored = fetch_model(MODEL) | {"module": "voxaudit.features.waveform"}
    assert stored.pop("model_type") == "hubert"
    shutil.rmtree(Path(stored["folder"]).parents[1])
    assert loads(fetch.model_folder(stored))


@pytest.mark.parametrize("size", [0, 5000])
def test_weights_that_were_cut_short_are_fetched_again(hub, size):
    fetched = fetch_model(MODEL)
    os.truncate(Path(fetched["folder"], "model.safetensors"), size)
    assert loads(fetch.model_folder(fetched))


@pytest.mark.workflow
def test_a_run_heals_a_purged_cache_and_encodes_nothing_twice(hub, tmp_path):
    manifest = write_manifest(tmp_path / "corpus", 12)
    config = small_audit(manifest, encoders={"mine": MODEL}, features=["mine"], layers=[1])
    run_snakemake(tmp_path, config, "results/audit/work/encoded/whole/mine/0.npz")
    shutil.rmtree(constants.HF_HUB_CACHE)
    targets = [f"results/audit/work/encoded/{part}/mine/0.npz" for part in ("whole", "pieces")]
    assert run_snakemake(tmp_path, config, *targets).jobs == {"encode": 1}
    assert hub.sent.count("model.safetensors") == 2


@pytest.mark.parametrize("form", ["safetensors", "shards", "bin"])
def test_only_the_weights_that_get_loaded_are_fetched(hub, form):
    folder = hub.folder
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    for name in ("model.fp32.safetensors", "adapter.eng.safetensors", "vocab.json"):
        (folder / name).write_text("{}")
    if form == "shards":
        network = transformers.AutoModel.from_pretrained(folder)
        network.save_pretrained(folder, max_shard_size="10kB")
    if form != "safetensors":
        (folder / "model.safetensors").unlink(missing_ok=True)
    pattern = {"safetensors": "model.safetensors", "shards": "model[-.][0s]*", "bin": "*.bin"}[form]
    assert loads(fetch_model(MODEL)["folder"])
    weights = [path.name for path in folder.glob(pattern)]
    assert sorted(hub.sent) == sorted(["config.json", "preprocessor_config.json", *weights])


def test_a_gated_model_says_how_to_get_access(hub):
    hub.gated = True
    with pytest.raises(InputError, match=r"'lab/model' is gated; accept its terms.*HF_TOKEN"):
        fetch_model(MODEL)


def test_a_full_disk_names_the_cache(hub, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file_download, "http_get", full)
    with pytest.raises(InputError, match=f"quota is full at {constants.HF_HUB_CACHE}"):
        fetch_model(MODEL)


def test_a_git_lfs_pointer_says_to_pull(tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 377607901\n"
    Path(small_encoder(tmp_path, "hubert", 1), "model.safetensors").write_text(pointer)
    with pytest.raises(InputError, match=r"model\.safetensors: it is a git-lfs pointer.*lfs pull"):
        fetch_model(str(tmp_path))
