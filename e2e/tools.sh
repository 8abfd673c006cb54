#!/usr/bin/env bash
# Installs the programs that the sandbox and the checks need into the given folder, with the given Kubernetes.
set -euo pipefail

packages=(
  actionlint=1.7.12 etcd=3.4.16 flux=2.8.8 "kubernetes-client=$2" kubernetes-helm=4.2.0
  "kubernetes-server=$2" kustomize=5.8.1 prometheus=2.34.0 shellcheck=0.11.0
)

if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "error: install micromamba (https://mamba.readthedocs.io), mamba or conda, and run this again" >&2
  exit 1
fi
rm -rf "$1"
"$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${packages[@]}"
