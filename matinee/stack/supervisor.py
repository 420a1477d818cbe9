"""Keeping the stack's processes alive, through supervisord."""

import configparser
import io
import os
import shlex
import signal
import subprocess
import sys
import time
import xmlrpc.client
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from matinee.stack.home import USER, Endpoint, Endpoints, write_private
from schemas.health import Process

_STOP_SECONDS = 10
_MARK = "STARTED_FOR_HOME"  # in the environment of each process


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str] = field(default_factory=dict)
    user: str | None = None
    stop_signal: str = "TERM"


class Supervisor:
    def __init__(self, home: Path) -> None:
        self._home = home

    def launch(self, endpoint: Endpoint, groups: Mapping[str, Sequence[Program]]) -> None:
        """Start supervisord, but no group yet. Groups stop in reverse order."""
        self.log("supervisor").parent.mkdir(0o700, exist_ok=True)
        file = self._home / "supervisord.conf"
        write_private(file, self._configuration(endpoint, groups))
        command = [sys.executable, "-P", "-m", "supervisor.supervisord", "-c", str(file)]
        quiet = subprocess.DEVNULL
        subprocess.run(
            command, stdin=quiet, stdout=quiet, cwd=self._home, check=True, start_new_session=True
        )
        deadline = time.monotonic() + _STOP_SECONDS
        while self.pid() is None and time.monotonic() < deadline:
            time.sleep(0.05)

    def pid(self) -> int | None:
        """None when it is not running."""
        with suppress(OSError, xmlrpc.client.Error):
            return int(self._rpc().getPID())
        return None

    def start(self, group: str) -> None:
        self._rpc().startProcessGroup(group, False)

    def processes(self) -> list[Process]:
        listed = self._rpc().getAllProcessInfo() if self.pid() else []
        return [Process(name=each["name"], pid=each["pid"]) for each in listed if each["pid"]]

    def stumbling(self) -> list[str]:
        """The programs that end as soon as they start."""
        listed = self._rpc().getAllProcessInfo() if self.pid() else []
        return [each["name"] for each in listed if each["statename"] in ("BACKOFF", "FATAL")]

    def stop(self) -> bool:
        """Stop everything, and say whether anything was running."""
        if (pid := self.pid()) is None:
            return self.end_strays()
        supervisord = psutil.Process(pid)
        self._rpc().shutdown()
        while _is_alive(supervisord):
            time.sleep(0.05)
        return True

    def end_strays(self) -> bool:
        """Stop what a supervisord that was killed left running, and say whether there was any."""
        strays = [
            process
            for process in psutil.process_iter(["environ"])
            if self._home.exists()
            and (process.info["environ"] or {}).get(_MARK) == self._mark()
            and process.pid != os.getpid()
        ]
        for ending in (signal.SIGINT, signal.SIGKILL):
            for process in strays:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(ending)
            deadline = time.monotonic() + _STOP_SECONDS
            while any(map(_is_alive, strays)) and time.monotonic() < deadline:
                time.sleep(0.05)
        return bool(strays)

    def log(self, name: str) -> Path:
        return self._home / "logs" / f"{name}.log"

    def _mark(self) -> str:
        return f"{self._home.stat().st_dev}-{self._home.stat().st_ino}"

    def _rpc(self) -> Any:
        if (endpoints := Endpoints.load(self._home)) is None:
            raise ConnectionRefusedError
        return xmlrpc.client.ServerProxy(f"{endpoints.supervisor.url('http')}/RPC2").supervisor

    def _configuration(self, endpoint: Endpoint, groups: Mapping[str, Sequence[Program]]) -> str:
        factory = "supervisor.rpcinterface:make_main_rpcinterface"
        sections: dict[str, dict[str, object]] = {
            "supervisord": {
                "logfile": self.log("supervisor"),
                "pidfile": self._home / "supervisord.pid",
                "directory": self._home,
                "environment": f'{_MARK}="{self._mark()}"',
            },
            "inet_http_server": {
                "port": endpoint.address,
                "username": USER,
                "password": endpoint.password,
            },
            "rpcinterface:supervisor": {"supervisor.rpcinterface_factory": factory},
        }
        for priority, (group, programs) in enumerate(groups.items()):
            names = ",".join(program.name for program in programs)
            sections[f"group:{group}"] = {"programs": names, "priority": priority}
            sections |= {f"program:{each.name}": self._section(each) for each in programs}
        parser = configparser.RawConfigParser()
        for name, options in sections.items():
            parser[name] = {key: str(value).replace("%", "%%") for key, value in options.items()}
        text = io.StringIO()
        parser.write(text)
        return text.getvalue()

    def _section(self, program: Program) -> dict[str, object]:
        return {
            "command": shlex.join(map(str, program.command)),
            "environment": ",".join(f'{k}="{v}"' for k, v in program.environment.items()),
            "autostart": False,
            "autorestart": True,
            "startsecs": 3,
            "startretries": 1_000_000,
            "stopsignal": program.stop_signal,
            "stopwaitsecs": _STOP_SECONDS,
            "killasgroup": True,
            "redirect_stderr": True,
            # Relative, since supervisord expands this one twice and so trips over a % in a path.
            "stdout_logfile": self.log(program.name).relative_to(self._home),
            "stdout_logfile_maxbytes": "20MB",
            "stdout_logfile_backups": 3,
        } | ({"user": program.user} if program.user else {})


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
