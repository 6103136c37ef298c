"""The Census Bureau's person files, fetched once into a cache."""

import os
import zipfile
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from realgap.checks import check_count
from realgap.errors import RealgapError

BASE_URL = "https://www2.census.gov/programs-surveys/acs/data/pums"
STATES = (
    "AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR "
    "PA PR RI SC SD TN TX UT VT VA WA WV WI WY"
)
FIRST_YEAR = 2014
TIMEOUT = 60
RETRIES = 2

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
"""From a title and a total to a bar, which is told of each step."""


def fetch(state: str, year: int, horizon: int, base_url: str | None, folder: Path, progress: Progress) -> Path:
    """The zip of one state's person records. Only a whole, sound archive ever gets its name in the cache."""
    import pooch
    import requests

    code = check(state, year, horizon)
    name, what = f"{year}/{horizon}-Year/csv_p{code.lower()}.zip", f"the {year} {horizon}-year file for {code}"
    base = (base_url or os.environ.get("REALGAP_ACS_URL") or BASE_URL).rstrip("/") + "/"

    def download(url: str, draft: str, _: object) -> None:
        with requests.get(url, stream=True, timeout=TIMEOUT) as response:
            if response.status_code == requests.codes.not_found:
                raise LookupError  # of a kind that pooch does not retry
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0))
            with Path(draft).open("wb") as file, progress(f"{code} {year}, bytes", size) as advance:
                for chunk in response.iter_content(2**16):
                    advance(file.write(chunk))
        _check_archive(draft)

    store = pooch.create(folder, base, registry={name: None}, retry_if_failed=RETRIES)
    pooch.get_logger().setLevel("WARNING")
    elsewhere = "Try again later, or download it yourself and pass it as --file."
    try:
        return Path(store.fetch(name, downloader=download))
    except LookupError:
        raise RealgapError(f"The server does not have {what} ({base}{name}). Is that year published yet?") from None
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if isinstance(error, requests.HTTPError) else type(error).__name__
        raise RealgapError(f"Cannot download {what} from {base} ({cause}). {elsewhere}") from None
    except ValueError:
        raise RealgapError(f"The server sent an error page or a damaged file for {what}. {elsewhere}") from None
    except OSError as error:
        raise RealgapError(
            f"Cannot write to the cache in {folder}: {error.strerror}. Choose another --cache."
        ) from None


def check(state: str, year: int, horizon: int) -> str:
    """Refuse what the Bureau does not publish, before anything is fetched. Gives the state's code."""
    code = str(state).strip().upper()
    if code not in STATES.split():
        raise RealgapError(f'--state takes a two-letter code such as TN, not "{state}".')
    if horizon not in (1, 5):
        raise RealgapError(f"--horizon is 1 or 5 years, not {horizon}.")
    check_count("--year", year, 1, 9999)
    if year < FIRST_YEAR:
        raise RealgapError(f"Downloads start with {FIRST_YEAR}. For {year}, pass the person file as --file.")
    if (year, horizon) == (2020, 1):
        raise RealgapError("There is no regular 1-year file for 2020. Use --horizon 5, or another year.")
    return code


def _check_archive(path: str) -> None:
    with suppress(zipfile.BadZipFile, zlib.error, EOFError), zipfile.ZipFile(path) as archive:
        if archive.testzip() is None and any(name.lower().endswith(".csv") for name in archive.namelist()):
            return
    raise ValueError
