apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: icepilot

resources:
  - access.yaml
  - job.yaml
  - compact.yaml
  - dashboard.yaml

# Its name carries a hash of its content, so a change restarts the job from a savepoint.
configMapGenerator:
  - name: icepilot
    files:
      - icepilot.yaml

images:
  - name: icepilot
    newName: icepilot
    newTag: latest

configurations:
  - references.yaml
