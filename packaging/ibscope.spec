# Build it from the tarball of `make dist`: rpmbuild -tb ibscope-VERSION.tar.gz
Name:           ibscope
Version:        0.2.0
Release:        1%{?dist}
Summary:        Explorer for InfiniBand fabrics
License:        GPL-3.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make pkgconfig
BuildRequires:  pkgconfig(libibumad) pkgconfig(libibmad) pkgconfig(ncursesw) readline-devel
BuildRequires:  pkgconfig(json-c) pkgconfig(zlib) pkgconfig(libpcap) pkgconfig(sqlite3)

%description
Browse nodes, cables and attributes, watch counters live, diagnose faults and
routes, compare snapshots, and decode management datagrams. It only reads.

%prep
%setup -q

%build
%configure
%make_build

%install
%make_install
mkdir -p %{buildroot}%{_sysconfdir}/ibscope

%files
%license COPYING
%{_bindir}/ibscope
%dir %{_sysconfdir}/ibscope
%{_prefix}/lib/systemd/system/ibscope-record.service
%{_datadir}/ibscope
%{_mandir}/man1/ibscope.1*
%{_datadir}/bash-completion/completions/ibscope
%{_datadir}/zsh/site-functions/_ibscope
%doc %{_datadir}/doc/ibscope
