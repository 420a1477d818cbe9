"""Settings, read from MATINEE_* variables and then from the file that `matinee up` writes."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import AfterValidator, BeforeValidator, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from schemas.errors import MatineeError

# Postgres will not run as root, and no other user can enter root's home.
_IS_ROOT = os.geteuid() == 0
_HOME = Path("/var/lib/matinee") if _IS_ROOT else platformdirs.user_data_path("matinee")
_CACHE = Path("/var/cache/matinee") if _IS_ROOT else platformdirs.user_cache_path("matinee")

Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
Hosts = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(lambda hosts: hosts.replace(",", " ").split() if hosts else ()),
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

    home: Folder = _HOME
    cache: Folder = _CACHE
    detector: str | None = None
    allow_hosts: Hosts = ()
    in_flight: PositiveInt = 16
    retrain_cron: str = "0 3 * * *"

    database_url: Annotated[SecretStr, _starting_with("postgresql", "postgres")] | None = None
    redis_url: Annotated[SecretStr, _starting_with("redis")] | None = None
    s3_url: Annotated[str, _starting_with("http")] | None = None
    s3_access_key: str = ""
    s3_secret_key: SecretStr = SecretStr("")
    s3_bucket: str = "matinee"
    s3_region: str = "us-east-1"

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


@cache
def settings() -> Settings:
    return Settings(_env_file=environment_settings().addresses_file)
