# The last step of both speech images. The models are converted for the image's VIVAVOCE_DEVICE.
set -e
pip install --no-deps ./*.whl
HF_HOME=/tmp/hub vivavoce models speech --language "$SPEECH_LANGUAGES"
rm -rf /tmp/hub
chmod -R a+rX /opt/models
