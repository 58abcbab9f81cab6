// Runs before the editor's scripts, and notes who registers each block and each editor plugin.
( () => {
	const calls = ( window.pluginCompassCalls = [] );
	const watched = new Set();

	function watch( library, method ) {
		const original = window.wp?.[ library ];
		if ( ! original?.[ method ] || watched.has( library ) ) {
			return;
		}
		watched.add( library );
		const value = ( subject, ...rest ) => {
			const call = { library, name: String( subject?.name ?? subject ), stack: new Error().stack, accepted: false };
			calls.push( call );
			const result = original[ method ]( subject, ...rest );
			call.accepted = Boolean( result );
			return result;
		};
		// The library's own properties cannot be replaced.
		const properties = Object.getOwnPropertyDescriptors( original );
		window.wp[ library ] = Object.defineProperties( {}, { ...properties, [ method ]: { value, enumerable: true } } );
	}

	document.addEventListener(
		'load',
		() => {
			watch( 'blocks', 'registerBlockType' );
			watch( 'plugins', 'registerPlugin' );
		},
		true
	);
} )();
