"""Which jobs get a GPU. On a cluster its scheduler shares them out, and on a workstation we do."""

from voxaudit.gpu.cards import count_cards

# One job to a card. The local scope keeps a login node's own card from limiting a cluster's jobs.
if workflow.is_main_process and "gpu" not in workflow.global_resources and (cards := count_cards()):
    workflow.register_resource("gpu", cards)

    resource_scopes:
        gpu="local",


def one_gpu(wildcards):
    """None on a machine that has none, unless the user insists. `--resources gpu=0` caps it."""
    return int(workflow.non_local_exec_or_dryrun or "gpu" in workflow.global_resources)
