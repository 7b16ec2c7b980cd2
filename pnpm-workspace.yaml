packages:
  - packages/*
  - apps/*
  - scripts
  - tests
  - bench

allowBuilds:
  esbuild: false
