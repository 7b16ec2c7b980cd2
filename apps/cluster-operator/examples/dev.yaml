apiVersion: cluster.keelson.dev/v1
kind: Cluster
metadata:
  name: dev
spec: {}
