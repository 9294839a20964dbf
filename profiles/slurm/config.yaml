# make figures PROFILE=profiles/slurm
executor: slurm
jobs: 64
latency-wait: 60
# squeue works with or without an accounting database.
slurm-status-command: squeue

# A job's repetitions are small and independent, so many one-thread jobs beat a few wide ones.
set-threads:
  simulate: 1
  figure: 1
  report: 1

# Times are in minutes. A simulation that runs out of time keeps its work, and the next run goes on.
set-resources:
  simulate: {mem_mb: 2000, runtime: 240}
  figure: {mem_mb: 1500, runtime: 10}
  report: {mem_mb: 1000, runtime: 10}

# Add your cluster's own, for example: {slurm_account: my-lab, slurm_partition: short}
default-resources: {}
