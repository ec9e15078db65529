name: Check a Thermite package
description: Proves a package, refuses a change that weakens a contract, and uploads the findings as SARIF.

inputs:
  path:
    description: The package's folder, from the top of the repository.
    default: .
  wheel:
    description: The path or the URL of a wheel of forge. Without one, forge is built from this action's own source, and cached.
    default: ""
  base:
    description: The commit to compare the contracts with. Empty for no comparison.
    default: ${{ github.event.pull_request.base.sha }}
  shard:
    description: I/N, to prove only that part and hand its proofs to a later job that sets `merge-shards`.
    default: ""
  merge-shards:
    description: Whether to start from the proofs of this run's shards.
    default: "false"
  upload-sarif:
    description: Whether to upload the findings to code scanning, which needs the permission `security-events`.
    default: "true"

runs:
  using: composite
  steps:
    - id: names
      shell: bash
      env:
        PACKAGE: ${{ inputs.path }}
        SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/steps.sh" names'

    - if: inputs.wheel == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/thermite/forge
        key: thermite-forge-${{ runner.os }}-${{ runner.arch }}-${{ steps.names.outputs.source }}

    - shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: '"$GITHUB_ACTION_PATH/steps.sh" install'

    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/thermite/proofs
        key: ${{ steps.names.outputs.package }}-${{ steps.names.outputs.run }}
        restore-keys: ${{ steps.names.outputs.package }}-

    - if: inputs.merge-shards == 'true'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ steps.names.outputs.package }}-shard-*
        path: ${{ runner.temp }}/thermite/proofs
        merge-multiple: true

    - id: check
      shell: bash
      env:
        PACKAGE: ${{ inputs.path }}
        SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/steps.sh" check'

    - if: ${{ !cancelled() && steps.check.outcome != 'skipped' && inputs.shard == '' && inputs.base != '' }}
      shell: bash
      env:
        PACKAGE: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
      run: '"$GITHUB_ACTION_PATH/steps.sh" compare'

    - if: ${{ !cancelled() && steps.check.outcome != 'skipped' && inputs.shard != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.names.outputs.package }}-shard-${{ steps.names.outputs.shard }}
        path: ${{ runner.temp }}/thermite/proofs
        retention-days: 1
        overwrite: true

    - if: ${{ !cancelled() && steps.check.outcome != 'skipped' && inputs.shard == '' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/thermite/proofs
        key: ${{ steps.names.outputs.package }}-${{ steps.names.outputs.run }}

    - if: ${{ !cancelled() && steps.check.outputs.sarif != '' && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ steps.names.outputs.package }}
