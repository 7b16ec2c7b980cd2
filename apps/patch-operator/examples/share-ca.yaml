# Keeps the "ca" ConfigMap's value in every ConfigMap here that is labelled needs-ca=true.
apiVersion: redhatcop.redhat.io/v1alpha1
kind: Patch
metadata:
  name: share-ca
  namespace: shop
spec:
  serviceAccountRef:
    name: patcher
  patches:
    ca:
      targetObjectRef:
        apiVersion: v1
        kind: ConfigMap
        namespace: shop
        labelSelector:
          matchLabels:
            needs-ca: "true"
      sourceObjectRefs:
        - apiVersion: v1
          kind: ConfigMap
          namespace: shop
          name: ca
      patchType: application/merge-patch+json
      patchTemplate: |
        data:
          ca: {{ (index . 1).data.ca | quote }}
