# The JobManager starts its TaskManagers, and keeps its leadership and its checkpoints' places in ConfigMaps.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: icepilot-job
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: icepilot-job
rules:
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps]
    resources: [deployments, deployments/finalizers]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: icepilot-job
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: icepilot-job
subjects:
  - kind: ServiceAccount
    name: icepilot-job
