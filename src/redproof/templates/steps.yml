      - name: Install redproof
        env:
          SOURCE: GIT_URL
        run: |
          python -I -m venv "$RUNNER_TEMP/redproof"
          "$RUNNER_TEMP/redproof/bin/pip" install --quiet "git+${SOURCE:?Set it to the git URL of redproof}"
      - name: Check the change
        id: check
        run: |
          "$RUNNER_TEMP/redproof/bin/redproof" github --output "$RUNNER_TEMP/report"
      - if: ${{ !cancelled() && steps.check.outputs.report != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: redproof
          path: ${{ steps.check.outputs.report }}
          overwrite: true
