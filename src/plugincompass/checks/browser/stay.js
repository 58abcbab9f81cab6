// Keeps the page where it is. Handlers still run, since these listeners come after them.
() => {
	const stay = ( event ) => event.preventDefault();
	// A dialog's form only closes it.
	const methodOf = ( { submitter, target } ) => submitter?.getAttribute( 'formmethod' ) ?? target.getAttribute( 'method' );
	addEventListener( 'submit', ( event ) => methodOf( event ) === 'dialog' || stay( event ) );
	addEventListener( 'click', ( event ) => {
		if ( event.target.closest?.( 'a[href]:not([href^="#"], [href^="javascript:"])' ) ) {
			stay( event );
		}
	} );
	window.navigation?.addEventListener( 'navigate', ( event ) => event.destination.sameDocument || stay( event ) );
}
