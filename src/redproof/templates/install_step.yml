      - name: Install redproof # with the runner's own Python, whichever the project needs
        env:
          SOURCE: GIT_URL
        run: |
          python3 -I -m venv "$RUNNER_TEMP/redproof"
          "$RUNNER_TEMP/redproof/bin/pip" install --quiet "git+${SOURCE:?Set it to the git URL of redproof}"
