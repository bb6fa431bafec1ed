# `make run` and `make test` set up what they need. ARGS is passed on to ansible-playbook.
BIN := .venv/bin
# molecule and ansible-lint look for Ansible on the path.
test-bare test-vms test-fork test-sanity lint: export PATH := $(CURDIR)/$(BIN):$(PATH)
# The packages are installed uncompiled, so with this set every start of Ansible would compile them again.
unexport PYTHONDONTWRITEBYTECODE

# Whoever names an inventory of their own is not asked to install QEMU.
TESTBED := $(if $(filter -i% --inventory% capture_input=%,$(ARGS)),$(if $(findstring inventories/fabric,$(ARGS))$(findstring inventories/rails,$(ARGS)),setup,python-tools),setup)

.PHONY: run help link tune durability capture status trend discover plan report compare populations audit restore down setup python-tools browser image test test-hosts test-full test-debian-13 check lint docs unit test-sanity test-versions test-vms test-fork test-bare test-native
.NOTPARALLEL:

run: $(TESTBED)
	$(BIN)/ansible-playbook site.yml $(ARGS)

define HELP
Pass options to a playbook in ARGS, as in: make run ARGS='-i my-lab -e testbed_suites=read'
Without -i, the hosts are two local VMs.

  make discover     Read servers, change nothing, and draft an inventory
  make audit        List what differs from a tuned testbed, and change nothing
  make plan         List the points of a run, and its time
  make link         Check every link, and pass or fail
  make run          Provision the hosts, measure, and write the report
  make tune         Find the tunings that matter on these hosts
  make durability   Cut the target's power during writes, and count what is lost
  make capture      Record the load on a block device, to replay it
  make status       List the runs, or show the progress of one
  make report       Write a run's report again
  make compare      Compare runs or CSV files
  make trend        Follow metrics over many runs
  make populations  Combine runs that had different DIMMs
  make restore      Put the hosts back as they were
  make down         Stop the VMs

  make setup        Install Ansible, and what the VMs need
  make check        Run the linters and the unit tests
  make test         Run those, and the tests on namespaces and VMs
  make test-full    Run the slow tests too
  make docs         Write the generated pages again
endef

help:
	@:$(info $(HELP))

plan report compare populations status trend: python-tools
	$(BIN)/ansible-playbook playbooks/$@.yml $(ARGS)

discover audit restore link tune durability capture: $(TESTBED)
	$(BIN)/ansible-playbook playbooks/$@.yml $(ARGS)

down: python-tools
	$(BIN)/ansible-playbook playbooks/virtual_down.yml $(ARGS)

setup: python-tools
	@scripts/install-packages debian-archive-keyring e2fsprogs fdisk mmdebstrap openssl qemu-system-x86 qemu-utils uidmap

python-tools:
	@{ command -v git && command -v ssh; } >/dev/null || scripts/install-packages ca-certificates git openssh-client
	@scripts/make-venv

# The unit tests open the report in a browser and print it, and serve a BMC over TLS.
browser:
	@scripts/install-packages chromium-headless-shell openssl poppler-utils

# Makes two lists of targets at once, and fails if either does.
side_by_side = $(MAKE) -s $(1) & first=$$!; $(MAKE) -s $(2); second=$$?; wait $$first && exit $$second

# The guests start after the check: with both cores taken by it, one can misjudge its clock's rate and fail to boot.
# If the image is not ready by then, test-vms waits for its lock, and the other tests go ahead.
test: setup browser
	@$(call side_by_side,image,check test-hosts)

test-hosts: setup
	@$(call side_by_side,test-bare test-native,test-vms)

# The two lists take about as long as each other. With -k, a target that fails does not hide the later ones.
test-full: setup browser
	@$(call side_by_side,image,check)
	@$(call side_by_side,FULL=--full test-vms,-k FULL=--full test-fork test-debian-13 test-bare test-native test-sanity test-versions)

image: setup
	$(BIN)/ansible-playbook playbooks/virtual_up.yml --skip-tags=boot -e virtual_testbed_release=$(or $(DEBIAN_RELEASE),12)

test-debian-13: setup
	@$(MAKE) -s DEBIAN_RELEASE=13 FULL=--full test-bare
	@$(MAKE) -s DEBIAN_RELEASE=13 FULL= test-vms test-native

check: python-tools browser
	@$(call side_by_side,lint,unit)

lint: python-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m scripts.describe_variables | diff docs/variables.md - || { echo "Run make docs."; exit 1; }
	$(BIN)/python -m scripts.describe_roles --check
	$(BIN)/ansible-lint

docs: python-tools
	$(BIN)/python -m scripts.describe_variables >docs/variables.md
	$(BIN)/python -m scripts.describe_roles

# A file's tests share its fixtures. Together they write 50,000 files, so these go to memory, and stay there only if their test has failed.
unit: python-tools browser
	TMPDIR=/dev/shm $(BIN)/pytest -q -o tmp_path_retention_policy=failed \
		--numprocesses=auto --maxprocesses=4 --dist=loadfile

test-bare: setup
	tests/in-bare-root 'tests/scenario packages bios fio && pytest -q $(if $(FULL),,-m "not full") tests/other_systems'

test-native: setup
	tests/on-native-hosts '$(BIN)/pytest -q $(if $(FULL),,-m "not full") tests/native_hosts'

test-vms: setup
	tests/on-vms $(FULL)

test-fork: setup
	$(BIN)/pytest -q tests/vms/test_fork.py

test-versions: setup
	tests/on-other-versions

test-sanity: python-tools
	tests/ansible-test-sanity
