# A namespace with a source, a target, and an account that may patch its ConfigMaps.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: patcher
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: patcher
  namespace: shop
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: patcher
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: patcher
subjects:
  - kind: ServiceAccount
    name: patcher
    namespace: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ca
  namespace: shop
data:
  ca: first
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: shop
  labels:
    needs-ca: "true"
data:
  port: "8443"
