packages:
  - packages/*
  - apps/*
  - tests
  - bench

allowBuilds:
  esbuild: false
