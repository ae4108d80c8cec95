      - name: Check the change
        id: check
        env:
          REDPROOF_GITHUB_TOKEN: ${{ github.token }}
        # Add --comment=true for one comment that is updated in place.
        # Add --waiver-label=NAME to count waivers only once a reviewer adds that label.
        run: |
          "$RUNNER_TEMP/redproof/bin/redproof" github --output "$RUNNER_TEMP/report"
      - if: ${{ !cancelled() && steps.check.outputs.report != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: redproof
          path: ${{ steps.check.outputs.report }}
          overwrite: true
