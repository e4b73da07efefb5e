"""The systems that Hornbox is released for, by the names that each kind of package gives them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    # As Node spells them.
    system: str
    processor: str
    wheel_tag: str

    @property
    def name(self) -> str:
        return f"{self.system}-{self.processor}"

    @property
    def binary(self) -> str:
        return "hornbox.exe" if self.system == "win32" else "hornbox"


WINDOWS = Platform("win32", "x64", "win_amd64")
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_2_28_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_2_28_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_13_0_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_13_0_arm64"),
    "x86_64-pc-windows-gnu": WINDOWS,
    "x86_64-pc-windows-msvc": WINDOWS,
}
