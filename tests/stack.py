"""Looking into a running installation from outside."""

import time
import xmlrpc.client
from contextlib import contextmanager

from dotenv import dotenv_values
from minio import Minio
from sqlalchemy import text

from matinee.stack.home import Endpoints

_PATIENCE_SECONDS = 180


def eventually(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def addresses(matinee):
    return dotenv_values(matinee.home / "addresses.env")


def sql(matinee, statement, **parameters):
    with matinee.transaction() as db:
        result = db.execute(text(statement), parameters)
        return result.all() if result.returns_rows else None


def stage_state(matinee, trailer_id, name):
    query = "SELECT state FROM stages WHERE trailer_id = :id AND name = :name"
    return sql(matinee, query, id=trailer_id, name=name)[0].state


def s3(matinee):
    minio = Endpoints.load(matinee.home).minio
    return Minio(minio.address, "matinee", minio.password, secure=False)


def stored(matinee, trailer_id):
    """The names of a trailer's objects, without their folders."""
    listed = s3(matinee).list_objects("matinee", f"trailers/{trailer_id}/", recursive=True)
    return sorted(each.object_name.split("/", 3)[3] for each in listed)


def settled(matinee, trailer_id):
    eventually(lambda: matinee.json("show", trailer_id)["state"] in ("done", "failed"))
    return matinee.json("show", trailer_id)


@contextmanager
def without_worker(matinee, queue):
    url = Endpoints.load(matinee.home).supervisor.url("http")
    supervisor = xmlrpc.client.ServerProxy(f"{url}/RPC2").supervisor
    supervisor.stopProcess(f"clients:worker-{queue}")
    try:
        yield
    finally:
        supervisor.startProcess(f"clients:worker-{queue}", False)
