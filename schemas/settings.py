"""Settings, read from MATINEE_* variables and then from the file that `matinee up` writes."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, unquote_to_bytes

import platformdirs
from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from schemas.errors import MatineeError
from schemas.links import site_of

# Postgres will not run as root, and no other user can enter root's home.
_IS_ROOT = os.geteuid() == 0
_HOME = Path("/var/lib/matinee") if _IS_ROOT else platformdirs.user_data_path("matinee")
_CACHE = Path("/var/cache/matinee") if _IS_ROOT else platformdirs.user_cache_path("matinee")

HOME_IDENTITY = "HOME_IDENTITY"

FullPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
Hosts = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(lambda hosts: hosts.replace(",", " ").split() if hosts else ()),
]

_USUAL_RATES = {"*": 3600.0, "youtube.com": 300.0}  # YouTube allows a guest about so many


def _rates(given: str) -> dict[str, str]:
    pairs = [each.partition("=") for each in (given or "").lower().replace(",", " ").split()]
    if not all(host and rate for host, _, rate in pairs):
        raise ValueError("write it like example.com=600,*=3600")
    return {site_of(f"http://{host}"): rate for host, _, rate in pairs}


Rates = Annotated[
    dict[str, Annotated[float, Field(ge=0.1, le=1e9)]], NoDecode, BeforeValidator(_rates)
]


def _starting_with(*schemes: str) -> AfterValidator:
    def check(url: str | SecretStr) -> str | SecretStr:
        text = url.get_secret_value() if isinstance(url, SecretStr) else url
        if not re.match(rf"({'|'.join(schemes)})[\w+]*://.", text):
            raise ValueError(f"it must start with {schemes[0]}://")
        return url

    return AfterValidator(check)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MATINEE_", env_ignore_empty=True, extra="ignore", frozen=True
    )

    home: FullPath = _HOME
    cache: FullPath = _CACHE
    detector: str | None = None
    faces: FullPath | None = None  # a folder of face models, in place of the hub's
    allow_hosts: Hosts = ()
    host_rates: Rates = {}  # downloads an hour
    cookies: FullPath | None = None
    proxy: Annotated[SecretStr, _starting_with("http", "socks")] | None = None
    in_flight: PositiveInt = 16
    retrain_cron: str = "0 3 * * *"
    web_listen: Annotated[str, Field(pattern=r"^\S+:\d{1,5}$")] = "127.0.0.1:8000"
    web_url: Annotated[str, Field(pattern=r"^https?://[^/\s]+/?$")] | None = None

    database_url: Annotated[SecretStr, _starting_with("postgresql", "postgres")] | None = None
    redis_url: Annotated[SecretStr, _starting_with("redis")] | None = None
    s3_url: Annotated[str, _starting_with("http")] | None = None
    s3_access_key: str = ""
    s3_secret_key: SecretStr = SecretStr("")
    s3_bucket: str = "matinee"
    s3_region: str = "us-east-1"

    def rate_of(self, host: str) -> float:
        """A rate for a domain holds for each host in it."""
        names = [host.split(".", count)[-1] for count in range(host.count(".") + 1)]
        rates = _USUAL_RATES | self.host_rates
        return next(rates[name] for name in [*names, "*"] if name in rates)

    @property
    def local_url(self) -> str:
        """The web app, from its own machine."""
        return "http://" + re.sub(r"^(0\.0\.0\.0|\[::\]):", "localhost:", self.web_listen)

    @property
    def public_url(self) -> str:
        return (self.web_url or self.local_url).rstrip("/")

    @property
    def addresses_file(self) -> Path:
        """Where `matinee up` tells other commands how to reach the servers."""
        return self.home / "addresses.env"

    @property
    def scratch(self) -> Path:
        return self.home / "scratch"


def environment_settings() -> Settings:
    """Only what the user set, without the addresses of the local servers."""
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise MatineeError(f"MATINEE_{str(problem['loc'][0]).upper()}: {problem['msg']}.") from None


def identity_of(home: Path) -> str:
    return f"{home.stat().st_ino}:{quote(os.fsencode(home))}"


def is_same_home(identity: str, home: Path) -> bool:
    """True after a renaming. A copy has another inode, and a snapshot's original is still there."""
    inode, _, quoted = identity.partition(":")
    before = Path(os.fsdecode(unquote_to_bytes(quoted)))
    return inode == str(home.stat().st_ino) and (not before.exists() or before.samefile(home))


@cache
def settings() -> Settings:
    given = environment_settings()
    # A copy of a home must not reach the servers of the original.
    owner = dotenv_values(given.addresses_file).get(HOME_IDENTITY)
    is_own = owner is not None and is_same_home(owner, given.home)
    return Settings(_env_file=given.addresses_file) if is_own else given
