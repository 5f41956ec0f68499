"""Putting the archive together."""

import hashlib
import html
import json
import re
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import jinja2
import yaml

from voxaudit.errors import InputError
from voxaudit.publish.pins import REQUIREMENTS, environment_files, python_series
from voxaudit.publish.provenance import brought, pinned_versions, provenance
from voxaudit.publish.settings import PLACEHOLDER, public_config, public_profile
from voxaudit.user_models.sources import function_of
from voxaudit.workflow.config import section
from voxaudit.workflow.sources import CONFIG, PUBLISHED, SLURM_PROFILE

README = Path(__file__).with_name("README.md.jinja")
CHECKSUMS = "SHA256SUMS"
TEXT_SUFFIXES = (".tsv", ".tex", ".html", ".bib", ".svg", ".docx")
PERSON_COLUMNS = {"recording", "speaker"}
SHORTEST_ID = 5
NUMBER = re.compile(r"[+-]?[\d.]+(e[+-]?\d+)?", flags=re.IGNORECASE)
EMBEDDED_FILE = re.compile(r";base64,[\w+/=\s]+")


def archive_members(
    config: Mapping[str, Any],
    sources: Mapping[str, Path],
    results: Mapping[str, Path],
    corpora: Mapping[str, Mapping[str, Any]],
    models: Mapping[str, Mapping[str, str]],
    synthetic: Collection[str],
    supplied: Mapping[str, Mapping[str, str]] | None = None,
    withheld: Mapping[str, str] | None = None,
) -> dict[str, bytes]:
    """Every member by name, the checksums aside. `synthetic` names studies to be marked so.

    `corpora` holds the external ones too, and `supplied` describes each of the user's models.
    `withheld` says what `results` lack.
    """
    supplied = supplied or {}
    public, removed = public_config(config, models, supplied.values())
    paths = [(function_of(value) or [value])[0] for value in removed.values()]
    require_anonymous(results, private_names(corpora.values(), map(str, paths)))

    members = {name: path.read_bytes() for name, path in {**sources, **results}.items()}
    members |= environment_files(members)
    code = {name: members[name] for name in sources if name.startswith("workflow/")}
    pins = pinned_versions(members[REQUIREMENTS].decode())
    facts = provenance(config, corpora, models, code, pins) | brought(config, supplied)
    readme = jinja2.Template(
        README.read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    ).render(
        facts=facts,
        corpora={place: section(public, place)["corpus"] for place in corpora},
        synthetic=synthetic,
        removed=list(removed),
        placeholder=PLACEHOLDER,
        has_report=f"{PUBLISHED}/report.html" in results,
        withheld=withheld,
        min_speakers=config.get("publish", {}).get("min_speakers", 1),
        python=python_series(),
        builds={name: used for name, used in facts["packages"].items() if "+" in used},
    )
    written = {
        "README.md": readme,
        "provenance.json": json.dumps(facts, indent=1) + "\n",
        CONFIG: _yaml("Every setting of the published run, defaults included.", public),
    }
    if SLURM_PROFILE in members:
        profile = public_profile(yaml.safe_load(members[SLURM_PROFILE]))
        advice = "Add your site: default-resources: {slurm_account: NAME, slurm_partition: NAME}"
        written[SLURM_PROFILE] = _yaml(advice, profile)
    return {**members, **{name: text.encode() for name, text in written.items()}}


def write_archive(members: Mapping[str, bytes], path: str | Path) -> None:
    """A zip with checksums and without dates, so that the same members give the same bytes."""
    sums = [f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members)]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted({**members, CHECKSUMS: "".join(sums).encode()}.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith(".sh") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _yaml(comment: str, value: Mapping[str, Any]) -> str:
    body = yaml.safe_dump(dict(value), sort_keys=False, allow_unicode=True)
    return f"# {comment}\n{body}"


def private_names(corpora: Iterable[Mapping[str, Any]], paths: Iterable[str]) -> set[str]:
    """IDs, audio files' names and paths, less those that a table could hold by coincidence."""
    names = {str(Path(path).absolute()) for path in paths}
    for corpus in corpora:
        people = [name for column in PERSON_COLUMNS for name in corpus["recordings"][column]]
        names.update(filter(_is_distinctive, people))
        files = [Path(audio["source"]["path"]) for audio in corpus["audio"].values()]
        names.update(file.name for file in files if file.suffix)
    return names


def require_anonymous(results: Mapping[str, Path], names: Iterable[str]) -> None:
    """Refuse a table with a row for each person, and any text that holds one of `names`."""
    for path in results.values():
        if path.suffix not in TEXT_SUFFIXES:
            continue
        text = _as_read(path)
        header = text.partition("\n")[0].split("\t") if path.suffix == ".tsv" else []
        if columns := sorted(PERSON_COLUMNS.intersection(header)):
            raise InputError(
                f"{path}: it has a `{columns[0]}` column, so it cannot be published; "
                "have its rule write it outside the tables folder."
            )
        for name in sorted(name for name in names if name in text):
            if re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\d)", text):
                raise InputError(
                    f"{path}: it holds {name!r}, a participant's ID, file or folder, so it cannot "
                    "be published; if a subgroup's column holds that, take it out of `subgroups`."
                )


def _as_read(path: Path) -> str:
    """A file's text without the escapes of its format, behind which `pat\\_17` would pass."""
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as parts:
            names = (name for name in parts.namelist() if name.endswith((".xml", ".rels")))
            return html.unescape("\n".join(parts.read(name).decode() for name in names))
    text = EMBEDDED_FILE.sub("", path.read_text(encoding="utf-8"))
    if path.suffix in (".tex", ".bib"):
        return re.sub(r"\\(?=[&%$#_])|\\allowbreak\{\}", "", text)
    return text if path.suffix == ".tsv" else html.unescape(text)


def _is_distinctive(name: str) -> bool:
    """Neither a number, such as `303`, nor a word, such as `control`."""
    return len(name) >= SHORTEST_ID and bool(re.search(r"\d", name)) and not NUMBER.fullmatch(name)
