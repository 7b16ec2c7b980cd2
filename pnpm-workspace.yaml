packages:
  - packages/*
  - apps/*
  - tests

allowBuilds:
  esbuild: false
