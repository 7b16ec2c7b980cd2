# Two served versions, and every kind of schema that needs care.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1alpha1
      served: false
      storage: false
      schema: { openAPIV3Schema: { type: object } }
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: Use v1
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          required: [metadata, spec]
          properties:
            metadata: { type: object }
            status:
              type: object
              properties:
                seen: { type: integer }
            spec:
              type: object
              required: [size]
              properties:
                size: { type: integer, description: "Runs at */5.\n@ts-expect-error is only text" }
                mode: { type: string, enum: [fast, 'a "b" \ */'], default: fast }
                note: { type: string, nullable: true }
                ports: { type: array, items: { x-kubernetes-int-or-string: true } }
                weights: { type: object, additionalProperties: { type: number } }
                anything: { x-kubernetes-preserve-unknown-fields: true }
                'odd "name"/x': { type: boolean }
                constructor-args: { type: string }
                values:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    known: { type: string }
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
