apiVersion: database.keelson.dev/v1
kind: DatabaseClaim
metadata:
  name: orders
spec:
  writeConnectionSecretToRef:
    name: orders-database
