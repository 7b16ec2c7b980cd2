apiVersion: demo.keelson.dev/v1
kind: Greeting
metadata:
  name: world
spec:
  name: World
