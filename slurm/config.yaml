# The profile that `--profile slurm` finds. The rules declare their own threads, memory and time.
executor: slurm
jobs: 100 # queued or running at once
local-cores: 2 # for the small rules that stay on the login node
retries: 2 # the second attempt asks for twice the memory and time, the third for three times
keep-going: true
latency-wait: 60
slurm-init-seconds-before-status-checks: 10 # it backs off to 180 while no job ends
slurm-logdir: logs/slurm

# Your site. Left as it is, jobs go to your default account and partition.
default-resources:
  # slurm_account: my_account
  # slurm_partition: cpu
  # max_runtime: 1440 # the partition's limit in minutes. No job or retry asks for more.
  # max_mem_mb: 64000
  # mem_mb_per_cpu: attempt * 4000 # if the site forbids --mem; it replaces each rule's own request
  mem_mb: 4000 # these two serve only a rule of your own that declares none
  runtime: 60

set-resources:
  encode: &gpu_jobs
    gpu: 1 # 0 if this cluster has no GPUs
    # slurm_partition: gpu
  nusd_train: *gpu_jobs
  score_model: *gpu_jobs
