"""Give this virtual environment the OpenMP library that LightGBM needs and slim systems lack.

`make install` runs it only on such a system. It needs no root, and changes nothing outside .venv.
"""

import asyncio
import sys
import sysconfig
from pathlib import Path

import rattler


def fetch_from_conda_forge(package: str, folder: Path) -> None:
    async def install() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(install())


def main() -> None:
    folder = Path(sys.prefix) / "openmp"
    fetch_from_conda_forge("libgomp", folder)
    library = next(folder.glob("lib/libgomp.so.1*"))
    # Python runs this line as it starts, so the library is loaded before LightGBM asks for it.
    preload = Path(sysconfig.get_path("purelib")) / "openmp.pth"
    preload.write_text(f"import ctypes; ctypes.CDLL({str(library)!a})\n")


if __name__ == "__main__":
    main()
