apiVersion: cluster.keelson.dev/v1
kind: Cluster
metadata:
  name: ci
spec:
  serviceCidr: 10.200.0.0/24
  ttl: 30m
