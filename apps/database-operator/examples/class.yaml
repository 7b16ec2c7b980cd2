apiVersion: database.keelson.dev/v1
kind: DatabaseClass
metadata:
  name: standard
  annotations:
    resourceclass.crossplane.io/is-default-class: "true"
spec:
  serverSecretRef:
    namespace: database-operator-system
    name: postgres
  reclaimPolicy: Retain
