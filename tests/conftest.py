import contextlib
import os
import shutil
import subprocess
import tempfile

# Before anything imports Prefect: no test may touch the user's own settings, store or server.
_HOME = tempfile.TemporaryDirectory(prefix="priortrack-tests-")
for _name in [name for name in os.environ if name.startswith(("PREFECT_", "AWS_", "DASK_"))]:
    del os.environ[_name]
os.environ["PREFECT_HOME"] = f"{_HOME.name}/prefect"
os.environ["PRIORTRACK_STORE"] = f"{_HOME.name}/store"
os.environ["XDG_CACHE_HOME"] = f"{_HOME.name}/cache"

import cv2
import hypothesis
import numpy as np
import pytest
from gate import Gate
from helpers import (
    SHARED,
    bin_path,
    chromium,
    dask_cluster,
    free_port,
    make_dataset,
    running,
    wait_for_port,
)

import priortrack
import priortrack.flows.quiet
from priortrack import demo
from priortrack.cli.main import run
from priortrack.tasks.children import child_process

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Class folders of real photos."""
    return demo.write_photos(tmp_path_factory.mktemp("photos"))


@pytest.fixture(scope="session")
def descriptors(photos):
    images = (cv2.imread(str(path)) for path in sorted(photos.glob("*/*")))
    found = np.concatenate([priortrack.dense_sift(image) for image in images])
    return np.random.default_rng(0).permutation(found[found.any(axis=1)])


@pytest.fixture(scope="session")
def atoms():
    return priortrack.load_prior().atoms


@pytest.fixture(scope="session")
def animation():
    return demo.animate(60)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """A sequence folder of twelve frames."""
    return demo.write_clip(tmp_path_factory.mktemp("dataset") / "cat", 12)


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") or os.environ.get("CI")):
        pytest.skip("chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(tmp_path / "dataset")


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def call(*args):
        status = run([str(arg) for arg in args])
        return subprocess.CompletedProcess(args, status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def api_url():
    with child_process("priortrack.flows.local_server", "0", "temporary") as child:
        yield child.address()
        from priortrack.flows.running import flush_to_server

        flush_to_server()


@pytest.fixture
def server(api_url, monkeypatch):
    """A real Prefect server, set as the user's own."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    monkeypatch.setenv("PREFECT_API_URL", api_url)
    with temporary_settings({PREFECT_API_URL: api_url}):
        yield api_url


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory, aws_environment):
    """The address of separate `dask scheduler` and `dask worker` processes."""
    with dask_cluster(tmp_path_factory.mktemp("dask"), n_workers=2) as address:
        yield address


@pytest.fixture
def where(server, scheduler, tmp_path):
    """A flow's parameters for the shared server and cluster, and a new store."""
    return {"store": tmp_path / "store", "scheduler": scheduler}


@pytest.fixture(scope="session")
def aws_environment():
    port = free_port()
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}",
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_REGION="us-east-1",
    )
    return port


@pytest.fixture(scope="session")
def s3_gate(aws_environment):
    """A real S3 server, behind a gate that a test may close."""
    port = free_port()
    with running(bin_path("moto_server"), "-H", "127.0.0.1", "-p", port):
        wait_for_port(port)
        with contextlib.closing(Gate(aws_environment, port)) as gate:
            yield gate


@pytest.fixture
def bucket(s3_gate):
    import boto3

    name = f"bucket-{os.urandom(4).hex()}"
    boto3.client("s3").create_bucket(Bucket=name)
    return f"s3://{name}/some/prefix"
