"""A one-machine Slurm cluster in a scratch folder, which listens on loopback only."""

import contextlib
import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket,cred_expire=5
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
KillWait=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr={address} CPUs=4
PartitionName=main Nodes=ALL Default=YES
"""


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return value


def free_ports(address):
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.env = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": SEARCH_PATH}

    def __call__(self, *words):
        command = [*map(str, words)]
        return subprocess.check_output(command, env=os.environ | self.env, text=True).strip()

    def wait_for_jobs(self):
        wait_until(lambda: not self("squeue", "--noheader"), "the queue to empty")


@contextlib.contextmanager
def daemon(cluster, *words):
    with subprocess.Popen(words, env=os.environ | cluster.env) as process:
        try:
            yield
        finally:
            process.terminate()


def loopback_address():
    """The daemons bind to the address of the host's name, so that must be a loopback one."""
    if not all(shutil.which(name, path=SEARCH_PATH) for name in ("munged", "slurmctld", "slurmd")):
        pytest.skip("Slurm is not installed: apt install slurmctld slurmd slurm-client munge")
    if os.geteuid() != 0:
        pytest.skip("slurmd needs root")
    with contextlib.suppress(OSError):
        address = socket.gethostbyname(socket.gethostname())
        if ipaddress.ip_address(address).is_loopback:
            return address
    pytest.skip("this host's name is not a loopback address, so Slurm would listen on the network")


@contextlib.contextmanager
def running_cluster():
    address = loopback_address()
    with contextlib.ExitStack() as stack:
        # Not pytest's folder, whose path may be too long for a socket.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = Cluster(folder)
        facts = {"host": socket.gethostname().split(".")[0], "user": getpass.getuser()}
        facts |= {"address": address, "ports": free_ports(address), "folder": folder}
        (folder / "slurm.conf").write_text(CONFIGURATION.format(**facts))
        (folder / "munge.key-file").write_bytes(os.urandom(128))
        (folder / "munge.key-file").chmod(0o600)

        files = ("socket", "key-file", "pid-file", "seed-file")
        paths = [f"--{name}={folder}/munge.{name}" for name in files]
        stack.enter_context(daemon(cluster, "munged", "--foreground", "--force", *paths))
        wait_until((folder / "munge.socket").exists, "munged")
        stack.enter_context(daemon(cluster, "slurmctld", "-D"))
        stack.enter_context(daemon(cluster, "slurmd", "-D"))
        wait_until(lambda: cluster("sinfo", "--noheader", "--format=%t") == "idle", "the node")
        stack.callback(cluster.wait_for_jobs)
        stack.callback(cluster, "scancel", "--partition=main")
        yield cluster
