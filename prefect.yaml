# For a team's own Prefect server: `prefect deploy --all`. docs/clusters.md has the steps.
# Workers have priortrack installed, so no code is pulled.
name: priortrack
pull: []

deployments:
  - name: learn-prior
    entrypoint: priortrack.flows.deployed.learn_prior
    work_pool: &pool
      name: priortrack
  - name: evaluate
    entrypoint: priortrack.flows.deployed.evaluate
    work_pool: *pool
  - name: sweep
    entrypoint: priortrack.flows.deployed.sweep
    work_pool: *pool
