import json

import pytest
from distributed import Client, Security
from helpers import command, dask_cluster

from priortrack import InputError
from priortrack.flows import evaluate
from priortrack.identity import versions
from priortrack.storage import Store
from priortrack.tasks.cluster import Cluster

DRIFTER = "toy_trackers:Drifter"


def test_a_cluster_with_tls(dataset, server, tmp_path):
    security, pem = Security.temporary(), tmp_path / "both.pem"
    pem.write_text(security.tls_client_cert + security.tls_client_key)
    names = "CA_FILE", "SCHEDULER__CERT", "WORKER__CERT"
    env = {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(pem) for name in names}
    with dask_cluster(tmp_path, 1, "tls", env, security) as address:
        line = (
            "evaluate",
            dataset,
            "--tracker",
            "kcf",
            "--scheduler",
            address,
            "--store",
            tmp_path / "store",
        )
        refused = command(*line)
        done = command(*line, "--json", "--tls-ca-file", pem, "--tls-cert", pem, "--tls-key", pem)
    assert (refused.returncode, "certificates" in refused.stderr) == (2, True)
    assert json.loads(done.stdout)["stages"]["computed"] == 6


def test_another_version_on_the_workers_is_named_before_work_starts(dataset, where, monkeypatch):
    monkeypatch.setitem(versions.STAGE_VERSIONS, "track", 0)
    with pytest.raises(InputError, match=r"worker tcp://127.* another version of priortrack"):
        evaluate(dataset, DRIFTER, **where)
    assert list(Store(where["store"]).list_keys()) == []


def test_data_or_a_store_that_workers_cannot_see_is_named(dataset, where, monkeypatch):
    monkeypatch.chdir(dataset)
    # Each process finds its own working folder under this path.
    with pytest.raises(InputError, match=r"worker tcp://127.* cannot see /proc/self/cwd/s0"):
        evaluate("/proc/self/cwd", DRIFTER, **where)
    store = Store(where["store"])
    (where["store"] / "priortrack-store.json").unlink()
    with (
        Client(where["scheduler"], set_as_default=False) as client,
        pytest.raises(InputError, match="cannot be seen"),
    ):
        Cluster(client).check(store, [])
