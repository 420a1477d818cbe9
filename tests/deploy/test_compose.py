"""No image is built here. Compose itself reads the files, and the commands in them are tried."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest
import redis
from typer.main import get_command

from matinee.cli import app
from matinee.stack import programs
from schemas.pipeline import Queue
from schemas.settings import Settings, settings
from tests.stack import eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
PASSWORDS = {
    f"{name}_PASSWORD": name.lower() * 3 for name in ("POSTGRES", "REDIS", "MINIO", "FLOWER")
}


def compose(*files, **environment):
    folder = programs.installed(settings().cache, print, "compose", ["docker-compose"])
    options = [f"--file={DEPLOY / name}" for name in ("compose.yaml", *files)]
    command = [folder / "docker-compose", *options, f"--env-file={os.devnull}", "config"]
    return subprocess.run([*command, "--format=json"], env=environment, capture_output=True)


def services(*files, **environment):
    finished = compose(*files, **PASSWORDS, **environment)
    assert (finished.returncode, finished.stderr) == (0, b"")
    return json.loads(finished.stdout)["services"]


def with_gpu(found):
    return {name for name, each in found.items() if "nvidia" in str(each.get("deploy"))}


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(missing):
    finished = compose(**{name: word for name, word in PASSWORDS.items() if name != missing})
    assert (finished.returncode > 0, missing.encode() in finished.stderr) == (True, True)


def test_each_queue_has_a_service_and_each_service_a_health_check():
    found = services()
    assert all(found[queue]["command"] == ["worker", "--queues", queue] for queue in Queue)
    assert all(each["healthcheck"]["test"] and each["restart"] for each in found.values())
    assert {p["host_ip"] for each in found.values() for p in each.get("ports", [])} == {"127.0.0.1"}


def test_gpus_are_reserved_unless_the_machine_has_none():
    found, plain = services(), services("compose.cpu.yaml")
    on_cuda = {name for name, each in found.items() if "cuda" in str(each.get("build"))}
    assert with_gpu(found) == on_cuda == {"gpu-detect", "gpu-action", "train"}
    assert (with_gpu(plain), "cuda" in str(plain)) == (set(), False)


def test_the_commands_settings_and_targets_exist():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    for name, each in services(SERVERS="10.0.0.5").items():
        assert "build" not in each or f" AS {each['build']['target']}\n" in dockerfile
        if name in (*Queue, "beat", "metrics", "web"):
            command, *options = each["command"]
            get_command(app).commands[command].make_context(command, options)
            given = {
                key.removeprefix("MATINEE_").lower(): v for key, v in each["environment"].items()
            }
            assert given.keys() <= Settings.model_fields.keys()
            assert (
                Settings(**{k: v for k, v in given.items() if v}).s3_url == "http://10.0.0.5:9000"
            )


def test_redis_as_compose_starts_it_asks_for_its_password(tmp_path):
    service = services()["redis"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    *shell, script = service["command"]
    script = script.replace("$$", "$").replace("--save", f"--bind 127.0.0.1 --port {port} --save")
    path = f"{programs.installed(settings().cache, print)}:{os.environ['PATH']}"
    environment = service["environment"] | {"PATH": path}
    with subprocess.Popen([*shell, script], env=environment, cwd=tmp_path) as server:
        try:
            check = service["healthcheck"]["test"][1].replace("ping", f"-p {port} ping")
            eventually(lambda: not subprocess.call(check, shell=True, env=environment))
            with pytest.raises(redis.AuthenticationError):
                redis.Redis(port=port).ping()
        finally:
            server.kill()
