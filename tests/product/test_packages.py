"""What is installed runs by itself."""
import re

from support.program import BUILD, ROOT, run


def test_the_deb_holds_a_program_that_runs(tmp_path):
    package = run(ROOT / "packaging/make-deb", BUILD).stdout.strip()
    run("mv", package, tmp_path / "ibscope.deb")
    run("dpkg-deb", "--extract", tmp_path / "ibscope.deb", tmp_path / "root")
    assert "libibumad" in run("dpkg-deb", "--field", tmp_path / "ibscope.deb", "Depends").stdout
    assert "spine01" in run(tmp_path / "root/usr/bin/ibscope", "--demo", "nodes", cwd="/").stdout
    assert (tmp_path / "root/etc/ibscope").is_dir()
    installed = tmp_path / "root/usr/share"
    assert "ExecStart=/usr/bin/ibscope record /var/lib/" in (
        tmp_path / "root/usr/lib/systemd/system/ibscope-record.service").read_text()
    assert (installed / "man/man1/ibscope.1.gz").exists()
    assert {page.name for page in (installed / "doc/ibscope/doc").glob("*.md")} == {
        page.name for page in (ROOT / "doc").glob("*.md")}


def test_the_rpm_spec_has_the_programs_version():
    version = run(BUILD / "ibscope", "--version").stdout.split()[1]
    assert re.search(rf"^Version: +{version}$", (ROOT / "packaging/ibscope.spec").read_text(), re.M)


def test_the_rpm_spec_makes_and_owns_the_folder_for_settings():
    install, files = (ROOT / "packaging/ibscope.spec").read_text().split("%files")
    assert "mkdir -p %{buildroot}%{_sysconfdir}/ibscope\n" in install
    assert "%dir %{_sysconfdir}/ibscope\n" in files


def test_configure_names_a_missing_library_and_its_package(tmp_path):
    (tmp_path / "pkg-config").write_text(
        '#!/bin/sh\ncase "$*" in *libpcap*) exit 1;; esac\nexec pkg-config "$@"\n')
    (tmp_path / "pkg-config").chmod(0o755)
    # From a copy, since configure refuses a source tree that has been configured in place.
    run("cp", "-R", "--no-preserve=mode", ROOT / "configure", ROOT / ".autotools", ROOT / "ui",
        tmp_path)
    done = run("sh", "configure", f"PKG_CONFIG={tmp_path}/pkg-config", cwd=tmp_path, status=1)
    assert "libpcap: install libpcap-dev (apt) or libpcap-devel (dnf)" in done.stderr
