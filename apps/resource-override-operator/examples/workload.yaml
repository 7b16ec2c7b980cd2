apiVersion: v1
kind: Namespace
metadata:
  name: overcommitted
  labels:
    clusterresourceoverrides.admission.autoscaling.openshift.io/enabled: "true"
---
# Stored with requests of 250m and 256Mi, and limits of 1 and 512Mi.
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: overcommitted
spec:
  containers:
    - name: web
      image: registry.k8s.io/pause:3.10
      resources:
        limits:
          cpu: "2"
          memory: 512Mi
