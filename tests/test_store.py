import json
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from helpers import assert_refused
from hypothesis import given
from hypothesis import strategies as st

import priortrack.storage.store
from priortrack import InputError, load_prior
from priortrack.identity import hashes
from priortrack.identity.hashes import digest
from priortrack.storage import DamagedEntryError, Store, open_prior
from priortrack.storage.arrays import publish_arrays, read_array
from priortrack.storage.entries import Recipe
from priortrack.storage.priors import save_prior

RECIPE, VALUES = Recipe("track", {"n": 1}), np.arange(12.0).reshape(6, 2)


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    return Store(request.getfixturevalue("bucket") if request.param == "s3" else tmp_path / "store")


def publish(location, value=1):
    return publish_arrays(Store(location), RECIPE, {"values": VALUES * value}, {"value": value})


@pytest.mark.parametrize("harm", [None, lambda d: d[:-1], lambda d: bytes([d[0] ^ 1]) + d[1:]])
def test_damage_to_any_file_is_a_miss_and_is_mended(cli, store, harm):
    for name in publish(store.location).files:
        entry = publish(store.location)
        path = f"{entry.folder}/{name}"
        store.objects.put(path, harm(store.objects.get(path))) if harm else store.objects.delete(
            path
        )
        assert store.find(RECIPE) is None
        assert cli("cache", "verify", "--store", store.location).returncode == 1
        if name.startswith("values/"):
            with pytest.raises(DamagedEntryError):
                read_array(store, entry, "values")
    publish(store.location)
    np.testing.assert_array_equal(read_array(store, store.find(RECIPE), "values"), VALUES)
    assert cli("cache", "verify", "--store", store.location).returncode == 0


@given(place=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 7))
def test_a_flipped_bit_in_a_manifest_is_a_miss(tmp_path_factory, place, bit):
    folder = tmp_path_factory.getbasetemp() / "flipped"
    publish(folder)
    data = bytearray((manifest := next(folder.glob("entries/*/*.json"))).read_bytes())
    data[int(place * len(data))] ^= 1 << bit
    manifest.write_bytes(data)
    assert Store(folder).find(RECIPE) is None


def test_racing_writers_all_get_the_one_entry(store):
    with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
        entries = list(pool.map(publish, [store.location] * 12, range(12)))
    assert entries == [store.find(RECIPE)] * 12
    np.testing.assert_array_equal(
        read_array(store, entries[0], "values"), VALUES * entries[0].info["value"]
    )


def test_gc_spares_sound_entries_running_work_named_priors_and_strangers(cli, store):
    def gc(*args):
        assert cli("cache", "gc", "--store", store.location, *args).returncode == 0
        return {found.path.split("/")[1] for found in store.objects.list("data")}

    publish(store.location)
    save_prior(store, "kept", load_prior())
    store.write_files(store.new_folder("codes"), {"unpublished": b"1"})
    store.objects.put("data/mine/notes.txt", b"not the store's")
    assert (
        gc()
        == gc("--older-than", 0, "--grace", 0, "--dry-run")
        == {"track", "prior", "codes", "mine"}
    )
    assert gc("--grace", 0) == {"track", "prior", "mine"}
    assert gc("--older-than", 0, "--grace", 0) == {"prior", "mine"}
    assert open_prior("kept", store).fingerprint == load_prior().fingerprint
    cli("prior", "remove", "kept", "--store", store.location)
    assert gc("--grace", 0) == {"prior", "mine"}
    assert gc("--older-than", 0) == {"mine"}


@pytest.mark.parametrize("pattern", ["names/*.json", "entries/prior/*.json"])
def test_gc_keeps_the_atoms_of_a_prior_whose_records_are_damaged(cli, tmp_path, pattern):
    save_prior(Store(tmp_path), "kept", load_prior())
    next(tmp_path.glob(pattern)).write_text("{")
    assert cli("cache", "verify", "--store", tmp_path).returncode == 1
    cli("cache", "gc", "--store", tmp_path, "--older-than", 0, "--grace", 0)
    assert list(tmp_path.glob("data/prior/*/atoms/c/0/0"))
    with pytest.raises(InputError, match="damaged"):
        open_prior("kept", tmp_path)


def test_priors_are_imported_listed_and_exported(cli, store, tmp_path):
    where, packaged = ("--store", store.location), load_prior()
    packaged.save(tmp_path / "theirs.npz")
    assert cli("prior", "import", tmp_path / "theirs.npz", *where).returncode == 0
    (listed,) = json.loads(cli("prior", "list", "--json", *where).stdout)["priors"]
    assert (listed["name"], listed["atoms"]) == ("theirs", 1024)
    assert listed["key"][:12] in cli("cache", "list", "--kind", "Prior", *where).stdout
    assert cli("cache", "list", "--kind", "track", *where).stdout == "no entries\n"
    assert_refused(cli("cache", "list", "--kind", "tracks", *where), "--kind")
    cli("prior", "export", "theirs", tmp_path / "back.npz", *where)
    back = load_prior(tmp_path / "back.npz")
    assert (back.fingerprint, back.labels, back.details) == (
        packaged.fingerprint,
        packaged.labels,
        packaged.details,
    )

    priortrack.Prior(packaged.atoms[:5], (), np.zeros((5, 0))).save(tmp_path / "theirs.npz")
    assert_refused(cli("prior", "import", tmp_path / "theirs.npz", *where), "--replace")
    assert_refused(
        cli("prior", "export", "other", tmp_path / "back.npz", *where), "other", "theirs"
    )


def test_a_mistyped_store_is_not_an_empty_one(cli, tmp_path):
    assert_refused(cli("cache", "verify", "--store", tmp_path / "typo"), "typo")
    assert not (tmp_path / "typo").exists()


def test_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(priortrack.storage.store, "FORMAT_VERSION", 99)
        Store(tmp_path)
    with pytest.raises(InputError, match="upgrade"):
        Store(tmp_path)


def test_a_remembered_hash_is_dropped_even_if_size_and_time_are_put_back(tmp_path, monkeypatch):
    monkeypatch.setattr(hashes, "_SETTLING_NS", 0)
    for content in b"one", b"two":
        time.sleep(0.02)
        (tmp_path / "file").write_bytes(content)
        os.utime(tmp_path / "file", (0, 0))
        assert hashes.hash_files([tmp_path / "file"]) == [digest(content)]
    monkeypatch.delattr(hashes.hashlib, "file_digest")
    assert hashes.hash_files([tmp_path / "file"]) == [digest(b"two")]
