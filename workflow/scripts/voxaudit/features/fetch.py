"""Getting a model onto the disk before any job that may lack a network needs it.

Only the files that get loaded are downloaded. If the cache loses them, the next run fetches the
same revision again.
"""

import errno
import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open

from voxaudit.digests import content_digest
from voxaudit.errors import InputError
from voxaudit.features.names import describe

LOCAL = "a local folder"
# transformers loads the first of each list that a folder has. An index names the weights' shards.
PREPROCESSORS = ("preprocessor_config.json", "processor_config.json")
WEIGHTS = (
    *("model.safetensors", "model.safetensors.index.json"),
    *("pytorch_model.bin", "pytorch_model.bin.index.json"),
)
LFS_POINTER = b"version https://git-lfs"


def fetch_model(model: str, *, encoder: bool = True) -> dict[str, str]:
    """The folder that holds a model given by folder or hub name, with its name and revision.

    What is no `encoder` may be of any architecture, and its `model_type` is left empty.
    """
    if Path(model).is_dir():
        folder, name, revision = Path(model), LOCAL, "unknown"
    else:
        folder = _download(model, encoder=encoder)
        name, revision = model, folder.name
    _require_no_adapter(folder, model)
    description = describe(str(folder)) if encoder else None
    if encoder and description is None:
        raise InputError(f"{model}: it has no config.json; name a transformers model.")
    _require_loadable(folder, model)
    kind = description.model_type if description else ""
    return {
        "name": name,
        "revision": revision,
        "folder": str(folder.absolute()),
        "model_type": kind,
    }


def place_of(model: str) -> str | None:
    """Where a model that is given as a folder lies, which changes when a project moves."""
    return str(Path(model).absolute()) if Path(model).is_dir() else None


def weights_digest(fetched: Mapping[str, str]) -> str:
    """Of a model's settings and weights, wherever they lie. A hub's revision stands for them."""
    if fetched["revision"] != "unknown":
        return fetched["revision"]
    files = Path(fetched["folder"]).glob("[!.]*")
    parts = {
        f.name: content_digest(f) for f in files if f.suffix in (".json", ".safetensors", ".bin")
    }
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def model_folder(fetched: Mapping[str, str]) -> str:
    """Where a fetched model is now. What its cache has lost is fetched again, at that revision."""
    folder = Path(fetched["folder"])
    if fetched["name"] != LOCAL and _lacking(folder):
        folder = _download(fetched["name"], fetched["revision"], encoder=False)  # checked before
    _require_loadable(folder, str(folder) if fetched["name"] == LOCAL else fetched["name"])
    return str(folder)


def _require_loadable(folder: Path, model: str) -> None:
    if lacking := _lacking(folder):
        # Saving a network leaves its preprocessor out, however often it is done.
        what = "its feature extractor there too" if lacking in PREPROCESSORS else "the model again"
        raise InputError(f"{model}: it has no whole {lacking}; download or save {what}.")
    for name in _weight_files(folder):
        if _is_pointer(folder / name):
            raise InputError(
                f"{folder / name}: it is a git-lfs pointer and not the weights; "
                "run `git lfs pull` in that folder."
            )


def _require_no_adapter(folder: Path, model: str) -> None:
    """transformers leaves an adapter out in silence, unless PEFT happens to be installed."""
    if (folder / "adapter_config.json").exists():
        raise InputError(
            f"{model}: it holds a PEFT adapter, whose weights would be dropped; call "
            "`merge_and_unload()` on the model, and save that and its preprocessor in a new folder."
        )


def _lacking(folder: Path) -> str | None:
    """The first file that loading needs and the folder lacks."""
    needed = [("config.json",), PREPROCESSORS, WEIGHTS, *zip(_weight_files(folder))]
    return next((names[0] for names in needed if not _first(folder, names)), None)


def _first(folder: Path, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if _is_whole(folder / name)), None)


def _is_whole(path: Path) -> bool:
    """A copy that broke off counts as no file. A git-lfs pointer gets a message of its own."""
    if not (path.is_file() and path.stat().st_size):
        return False
    if path.suffix != ".safetensors" or _is_pointer(path):
        return True
    try:
        with safe_open(path, "numpy"):
            return True
    except SafetensorError:
        return False


def _is_pointer(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(LFS_POINTER)) == LFS_POINTER


def _weight_files(folder: Path) -> list[str]:
    name = _first(folder, WEIGHTS)
    if name and name.endswith(".json"):
        try:
            return sorted(set(json.loads((folder / name).read_bytes())["weight_map"].values()))
        except (ValueError, KeyError) as error:
            raise InputError(f"{folder / name}: it lists no weights; download it again.") from error
    return [name] if name else []


def _download(model: str, revision: str | None = None, encoder: bool = True) -> Path:
    """File by file, since the hub calls a cached snapshot whole when it is offline."""
    import huggingface_hub as hub

    def download(name: str) -> None:
        broken = (folder / name).exists() and not hub.constants.HF_HUB_OFFLINE
        hub.hf_hub_download(model, name, revision=folder.name, force_download=broken)

    try:
        folder = Path(hub.hf_hub_download(model, "config.json", revision=revision)).parent
        if encoder:  # one of another kind is refused before its weights are fetched
            describe(str(folder))
        _download_one_of(PREPROCESSORS, folder, download)
        _download_one_of(WEIGHTS, folder, download)
        for name in _weight_files(folder):
            _download_one_of((name,), folder, download)
    except InputError:
        raise
    except Exception as error:  # the hub's errors share no base class with its transport's
        raise InputError(f"the model {model!r} {_cause(error)}.") from error
    return folder


def _download_one_of(names: tuple[str, ...], folder: Path, download: Callable[[str], None]) -> None:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        if not _first(folder, names):
            with suppress(RemoteEntryNotFoundError):
                download(name)


def _cause(error: Exception) -> str:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.GatedRepoError):
        return "is gated; accept its terms on the hub, then run `hf auth login` or set HF_TOKEN"
    # The Xet downloader gives the system's words and no number.
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if full or any(words in str(error) for words in ("No space left", "quota exceeded")):
        return (
            f"does not fit: the disk or your quota is full at {constants.HF_HUB_CACHE}; "
            "make room, or set HF_HOME to a folder that has some"
        )
    return (
        f"is no folder, is not whole in the cache, and cannot be downloaded "
        f"({type(error).__name__}); check its name and the network, or give the folder of a copy"
    )
